/* SPDX-License-Identifier: MIT */
/* Reads a stack within its bounds, so that a forged one cannot cause a fault.
 */
#ifndef CORE_STACK_READ_H
#define CORE_STACK_READ_H

#include "core/space/space.h"

/* The one way that the walker reads a stack. */
static inline bool enx_stack_read(struct enx_range stack, uint64_t address,
				  uint64_t *value)
{
	uint64_t limit = stack.end < 7 ? 0 : stack.end - 7;

	if (address < stack.start || address >= limit)
		return false;
	*value = *(const enx_word *)address;
	return true;
}

/*
 * Moves `sp` and `bp` up to the caller's, by a plain rule: one that
 * needs no other register.
 */
static inline bool enx_step_plainly(struct enx_range stack,
				    const struct enx_rule *rule, uint64_t *sp,
				    uint64_t *bp)
{
	uint64_t cfa =
		(rule->cfa_base == ENX_RSP ? *sp : *bp) + rule->cfa_offset;

	if (!(rule->flags & ENX_RULE_PLAIN) || cfa < *sp + 8)
		return false;
	*sp = cfa;
	return !rule->rbp_offset ||
	       enx_stack_read(stack, cfa + rule->rbp_offset, bp);
}

#endif
