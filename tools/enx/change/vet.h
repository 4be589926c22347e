/* SPDX-License-Identifier: MIT */
/* Whether settings can protect a unit. */
#ifndef TOOL_VET_H
#define TOOL_VET_H

#include "tools/enx/settings/config.h"
#include "tools/enx/systemd/unit.h"

/* Ends the process, with the cause, if they cannot. */
void enx_change_vet(const struct enx_unit *unit,
		    const struct enx_config *config);

#endif
