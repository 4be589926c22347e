/* SPDX-License-Identifier: MIT */
/* The processes of a service, and how well they are protected. */
#ifndef TOOL_SURVEY_H
#define TOOL_SURVEY_H

#include "process.h"
#include "tools/enx/systemd/manager.h"
#include "tools/enx/base/task.h"

struct enx_member {
	struct enx_task task;
	struct enx_protection protection;
	/* It has to be protected. Other children, such as login shells, need
	 * not. */
	bool daemon;
};

struct enx_survey {
	GArray *members;
	/* These are over the daemon's processes. */
	enum enx_state state; /* the worst */
	unsigned int reasons;
	const struct enx_member *worst; /* NULL if there are none */
	bool starting; /* one is still getting its maps */
};

/* False after a complaint. */
bool enx_survey_take(const struct enx_service *service,
		     struct enx_survey *survey);

#define enx_for_each_member(at, survey)                                  \
	for (struct enx_member * (at) = (void *)(survey)->members->data; \
	     (at) &&                                                     \
	     (at) < &g_array_index((survey)->members, struct enx_member, \
				   (survey)->members->len);              \
	     (at)++)

#endif
