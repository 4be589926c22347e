/* SPDX-License-Identifier: GPL-2.0-only */
/* How much of a stack the walker may read. */
#ifndef KMOD_STACK_EXTENT_H
#define KMOD_STACK_EXTENT_H

#include "kmod/state/state.h"

/*
 * From `sp`, or from the first writable memory above it if the stack has
 * overflowed. Empty if there is none. False if the mappings are locked.
 */
bool enx_stack_extent(struct enx_thread *thread, u64 sp,
		      struct enx_range *extent);

static inline bool enx_stack_is_own(const struct enx_thread *thread, u64 sp)
{
	return sp >= thread->own_stack.start && sp < thread->own_stack.end &&
	       sp <= thread->root;
}

#endif
