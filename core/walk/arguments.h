/* SPDX-License-Identifier: MIT */
/* Holds a call's arguments to what its sites pass. */
#ifndef CORE_ARGUMENTS_H
#define CORE_ARGUMENTS_H

#include "walk-state.h"

/*
 * For the call that the walk starts at, with the `kinds` of wrappers.def. On
 * failure, sets the walk's result.
 */
bool enx_arguments_check(struct enx_walk *walk, const char *kinds);
/* The same, with no fast path. */
bool enx_arguments_check_in_full(struct enx_walk *walk, const char *kinds);

/* A frame of a walk. */
struct enx_place {
	const struct enx_object *object;
	const struct enx_site *site;
	uint64_t sp, bp;
	struct enx_range stack;
};

/*
 * The object whose code passes the argument as a constant, or NULL. `index`
 * counts from 0, and `kind` is p or n.
 */
const struct enx_object *enx_arguments_source(struct enx_walk *walk, int index,
					      char kind);
/*
 * Finds the frame that has called the wrapper, or for a system call the first
 * outside libc. `entry` is libc's last function before it, or ENX_MAP_NONE.
 * False if the maps do not lead there.
 */
bool enx_arguments_leave_libc(const struct enx_walk *walk,
			      struct enx_place *place, uint32_t *entry);

enum enx_fit {
	ENX_FITS, /* or it is no constant, so that nothing is known of it */
	ENX_MISFITS,
	ENX_MAY_FIT /* see the relaxation unsure-argument */
};

/*
 * For an indirect call that is constrained: whether the pointer that its
 * callers have handed down can lead to `callee`. It moves `place` up the stack.
 */
enum enx_fit enx_arguments_lead_to(const struct enx_walk *walk,
				   struct enx_place *place,
				   struct enx_callee callee);

#endif
