/* SPDX-License-Identifier: MIT */
/* What keeps a service in audit mode in spite of its settings. */
#ifndef TOOL_OVERRIDES_H
#define TOOL_OVERRIDES_H

#include "tools/enx/systemd/unit.h"

/*
 * Ends enx audit and the fallback after a change, for the unit or its
 * instances. True if either was on.
 */
bool enx_overrides_end(const struct enx_unit *unit, const GArray *services);

#endif
