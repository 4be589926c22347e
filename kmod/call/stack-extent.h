/* SPDX-License-Identifier: GPL-2.0-only */
/* How much of a stack the walker may read. */
#ifndef KMOD_STACK_EXTENT_H
#define KMOD_STACK_EXTENT_H

#include "kmod/state/state.h"

/*
 * Finds the writable memory that holds `sp`, or the first above it if the stack
 * has overflowed. `extent` is empty if there is none. Returns false if the
 * mappings are locked.
 */
bool enx_stack_extent(struct enx_thread *thread, u64 sp,
		      struct enx_range *extent);

/* Whether `sp` is in the stack on which the thread began. */
static inline bool enx_stack_is_own(const struct enx_thread *thread, u64 sp)
{
	return sp >= thread->own_stack.start && sp < thread->own_stack.end &&
	       sp <= thread->root;
}

#endif
