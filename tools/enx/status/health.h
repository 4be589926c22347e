/* SPDX-License-Identifier: MIT */
/* Whether a service passes enx status. */
#ifndef TOOL_HEALTH_H
#define TOOL_HEALTH_H

#include "ledger.h"
#include "tools/enx/settings/config.h"

struct enx_health {
	const struct enx_service *service;
	struct enx_census census;
	struct enx_ledger ledger;
	struct enx_config config;
	bool enabled;
	unsigned int
		accepted; /* the census's reasons that the operator accepts */
	bool recent_kill;
	bool ok; /* a stopped service is, unless it has had such a kill */
};

/*
 * A kill is recent from `since` on. If that is 0, it is for a day, or until the
 * unit's drop-in changes. False after a complaint.
 */
bool enx_health_take(const struct enx_service *service, uint64_t since,
		     struct enx_health *health);
/* The member's reasons that the settings do not accept. */
unsigned int enx_health_objections(const struct enx_member *member,
				   const struct enx_config *config);

#endif
