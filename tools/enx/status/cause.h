/* SPDX-License-Identifier: MIT */
/* Why a process runs without the library. */
#ifndef TOOL_CAUSE_H
#define TOOL_CAUSE_H

#include "tools/enx/base/task.h"

/* What is left if neither of the functions finds a cause. */
extern const char enx_cause_unknown[];

/*
 * What keeps the library out of it, whatever it is handed, with the cure. Or
 * NULL. `parent` is NULL outside its service.
 */
const char *enx_cause_in_loader(const struct enx_task *task,
				const struct enx_task *parent);
/* That, or else what its environment shows. NULL if it may just be starting. */
const char *enx_cause_for_helper(const struct enx_task *task,
				 const struct enx_task *parent,
				 unsigned int children);

#endif
