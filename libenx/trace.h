/* SPDX-License-Identifier: MIT */
/* The complete walk, behind enx_walk(). */
#ifndef LIBENX_TRACE_H
#define LIBENX_TRACE_H

#include "walk.h"

typedef uint64_t enx_word __attribute__((may_alias, aligned(1)));

/* The one way that the walker reads a stack. */
static inline bool enx_stack_read(struct enx_range stack, uint64_t address,
				  uint64_t *value)
{
	if (address < stack.start || address >= stack.end ||
	    stack.end - address < sizeof(*value))
		return false;
	*value = *(const enx_word *)address;
	return true;
}

bool enx_trace(struct enx_walk *walk);

#endif
