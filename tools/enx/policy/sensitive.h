/* SPDX-License-Identifier: MIT */
/* What `enx inspect` says of the sensitive functions of libc. */
#ifndef TOOL_SENSITIVE_H
#define TOOL_SENSITIVE_H

#include "linked.h"
#include "tools/enx/base/output.h"

/* Adds "calltype", "indirect_targets" and "args". */
void enx_sensitive_describe(json_object *report,
			    const struct enx_linked *linked);

#endif
