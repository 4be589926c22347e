/* SPDX-License-Identifier: MIT */
/* Calls through a pointer that comes only from read-only data, and constants.
 */
#ifndef DISASM_CONSTANTS_H
#define DISASM_CONSTANTS_H

#include "tools/enx-disasm/program/program.h"

typedef VEC(struct enx_target) enx_targets;

struct enx_target enx_slot_target(const struct enx_slot *slot);

/* False if the object may write to its own read-only data. */
bool enx_constants_are_fixed(const struct enx_program *program);

/* Adds all that the call at `at` can go to. False if that is not known. */
bool enx_constants_find(struct enx_program *program, uint64_t at,
			enx_targets *targets);

#endif
