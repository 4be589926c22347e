/* SPDX-License-Identifier: MIT */
/* What is known of a unit's time under enx, and whether it is safe to enforce.
 */
#ifndef TOOL_EVIDENCE_H
#define TOOL_EVIDENCE_H

#include <stdint.h>

#include "tools/enx/base/output.h"

/* False if neither the module, the journal nor a process shows that it has. */
bool enx_evidence_has_run(const char *unit);
/*
 * Fills the record of enx report for an enabled unit. It covers the time since
 * the mode was set, or since `since` if that is later. Gives 1 if it is safe, 0
 * if not, or -1 after a complaint.
 */
int enx_evidence_weigh(json_object *record, const char *unit, uint64_t since,
		       uint64_t least_hours);

#endif
