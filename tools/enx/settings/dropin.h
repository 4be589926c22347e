/* SPDX-License-Identifier: MIT */
/* The drop-in that puts a unit's settings into effect. */
#ifndef TOOL_DROPIN_H
#define TOOL_DROPIN_H

#include "config.h"
#include "tools/enx/systemd/unit.h"

char *enx_dropin_render(const struct enx_unit *unit,
			const struct enx_config *config);

#endif
