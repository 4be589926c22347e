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
