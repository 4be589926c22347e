/* SPDX-License-Identifier: MIT */
/* What would make a unit run unprotected, in spite of its drop-in. */
#ifndef TOOL_OBSTACLES_H
#define TOOL_OBSTACLES_H

#include "unit.h"

/* NULL, or the cause and its cure. */
char *enx_unit_obstacle(const struct enx_unit *unit);

#endif
