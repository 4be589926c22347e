/* SPDX-License-Identifier: MIT */
/* Holds a call's arguments to what its sites pass. Freestanding. */
#ifndef LIBENX_ARGUMENTS_H
#define LIBENX_ARGUMENTS_H

#include "walk.h"

/*
 * For the call that the walk starts at, with the `kinds` of wrappers.def. On
 * failure, sets the walk's result.
 */
bool enx_arguments_check(struct enx_walk *walk, const char *kinds);
/* A frame of a walk. */
struct enx_place {
	const struct enx_object *object;
	const struct enx_site *site;
	uint64_t sp, bp;
	struct enx_range stack;
};

/*
 * For an indirect call that is constrained: whether the pointer that its
 * callers have handed down can lead to `callee`. It moves `place` up the stack.
 */
bool enx_arguments_lead_to(const struct enx_walk *walk, struct enx_place *place,
			   struct enx_callee callee);

/* What the program's entry gives libc to call. It has no object if that is not
 * known. */
struct enx_callee enx_arguments_main(const struct enx_object *program);

/* libc's frames between the process's entry and main take less than this. */
#define ENX_MAIN_DEPTH 512

/* Nearly every walk of the first thread has this edge, so it is not followed.
 */
static inline bool enx_arguments_is_main(const struct enx_space *space,
					 uint64_t sp, struct enx_callee callee)
{
	return callee.object && callee.object == space->main.object &&
	       callee.id == space->main.id &&
	       space->entry_sp - sp < ENX_MAIN_DEPTH;
}

#endif
