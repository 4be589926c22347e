/* SPDX-License-Identifier: MIT */
/*
 * Tells whether a failed walk looks like the work of a program that switches
 * stacks. What lies above a coroutine's first frame is of no meaning, so the
 * question is whether the walk has got as far as a frame that can be one.
 */
#ifndef CORE_SWITCHING_H
#define CORE_SWITCHING_H

#include "edge.h"

/* What the frames that have passed so far show. */
struct enx_switching {
	/* One can be resumed when its callers are gone. */
	bool resumable;
	/* One can be a coroutine's function, and lies on a home-made stack. */
	bool entered;
};

void enx_switching_see(struct enx_switching *seen,
		       const struct enx_space *space, struct enx_callee frame,
		       bool own_stack);
/* For a fault in the frame above `below`. */
bool enx_switching_explains(struct enx_switching seen,
			    const struct enx_walk *walk, enum enx_fault fault,
			    struct enx_callee below, bool own_stack);
/* Whether a program can hand this function to another to run. */
bool enx_switching_can_start(const struct enx_space *space,
			     struct enx_callee function);

#endif
