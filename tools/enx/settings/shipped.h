/* SPDX-License-Identifier: MIT */
/* Settings that common daemons are known to need. */
#ifndef TOOL_SHIPPED_H
#define TOOL_SHIPPED_H

#include "config.h"
#include "tools/enx/base/output.h"

/*
 * Adds the unit's to `config`. Each that this changes goes in `list`, as a
 * record of "setting", "program" and "why".
 */
void enx_shipped_apply(const char *unit, struct enx_config *config,
		       json_object *list);

#endif
