/* SPDX-License-Identifier: MIT */
/* What it would take to protect a running service. */
#ifndef TOOL_PROSPECTS_H
#define TOOL_PROSPECTS_H

#include "health.h"

/* Fills the service's record in enx survey. It has a process. */
void enx_prospects_put(json_object *record, struct enx_health *health);

#endif
