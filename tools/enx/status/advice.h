/* SPDX-License-Identifier: MIT */
/* A violation as the operator is shown it, and what to do about it. */
#ifndef TOOL_ADVICE_H
#define TOOL_ADVICE_H

#include "tools/enx/base/output.h"
#include "tools/enx/systemd/journal.h"

/* Fills the record, and gives the advice. */
char *enx_advice_describe(json_object *record,
			  const struct enx_violation *violation);
/* Whether its unit's settings exempt it by now. It must have a unit. */
bool enx_advice_is_allowed(const struct enx_violation *violation);

#endif
