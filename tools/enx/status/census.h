/* SPDX-License-Identifier: MIT */
/* The processes of a service, and how well they are protected. */
#ifndef TOOL_CENSUS_H
#define TOOL_CENSUS_H

#include "process.h"
#include "tools/enx/systemd/manager.h"
#include "tools/enx/base/task.h"

struct enx_member {
	struct enx_task task;
	struct enx_protection protection;
	bool daemon; /* it runs the service's own program */
	bool helper; /* another that works for the service, and not for a user
		      */
	const char *cause; /* why it is unprotected, if it is either of those */
};

struct enx_census {
	GArray *members;
	/* These are over the daemons and the helpers. */
	enum enx_state state; /* the worst */
	unsigned int reasons;
	unsigned int unprotected; /* how many are */
	/* The oldest daemon, which has the unit's settings if any does. Or
	 * NULL. */
	const struct enx_member *first;
	bool starting; /* one is still getting its maps */
};

/* Why one of its members makes a service reduced, as a set of relaxations. */
unsigned int enx_member_reasons(const struct enx_member *member);

/* False after a complaint. */
bool enx_census_take(const struct enx_service *service,
		     struct enx_census *census);

#define enx_for_each_member(at, census)                                  \
	for (struct enx_member * (at) = (void *)(census)->members->data; \
	     (at) &&                                                     \
	     (at) < &g_array_index((census)->members, struct enx_member, \
				   (census)->members->len);              \
	     (at)++)

#endif
