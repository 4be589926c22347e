/* SPDX-License-Identifier: MIT */
/* Brings running services into line with their settings. */
#ifndef TOOL_ROLLOUT_H
#define TOOL_ROLLOUT_H

#include "tools/enx/settings/config.h"
#include "tools/enx/systemd/manager.h"
#include "tools/enx/systemd/unit.h"

/* Throughout, a NULL `config` stands for no protection. */

/* The services that a unit's drop-in governs. NULL after a complaint. */
GArray *enx_rollout_services(const struct enx_unit *unit);
bool enx_rollout_needs_restart(const struct enx_service *service,
			       const struct enx_config *config);
/* Restarts it and watches it. NULL, or what went wrong and the cure. */
char *enx_rollout_restart(const struct enx_unit *unit, const char *service,
			  const struct enx_config *config);
/* Leaves it running or stopped, as it was. False if it will not start. */
bool enx_rollout_undo(const struct enx_service *before);
/* Builds the unit's maps. True if any was new. */
bool enx_rollout_prepare(const struct enx_unit *unit,
			 const struct enx_config *config);

#endif
