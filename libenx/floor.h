/* SPDX-License-Identifier: MIT */
/* The first thread's stack above main. Freestanding. */
#ifndef LIBENX_FLOOR_H
#define LIBENX_FLOOR_H

#include "root.h"
#include "trace.h"

/* Sets the space's `floor`, if there is one. */
void enx_floor_find(struct enx_space *space);

/* For main's frame, which has been stepped off and returns to the floor. */
static inline bool enx_floor_holds(const struct enx_walk *walk, uint64_t sp)
{
	const struct enx_floor *floor = &walk->space->floor;
	const struct enx_range above = { 0, walk->stack.end };
	uint64_t ip;

	_Pragma("GCC unroll 2") for (int i = 1; i < ENX_FLOOR_FRAMES; i++)
	{
		sp += floor->sizes[i - 1];
		if (!enx_stack_read(above, sp - 8, &ip) || ip != floor->ips[i])
			return false;
	}
	return enx_root_is_entry(walk, walk->space->program, floor->rule, sp);
}

#endif
