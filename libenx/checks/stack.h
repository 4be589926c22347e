/* SPDX-License-Identifier: MIT */
/*
 * The check `stack`: the program's own code could have produced the whole call
 * stack. The walker is core/walk/. This file gives it what it needs of the
 * process, and applies ENX_JIT, ENX_SWITCH_STACKS and the profile.
 */
#ifndef LIBENX_STACK_H
#define LIBENX_STACK_H

#include "core/walk/walk.h"
#include "libenx/report/faults.h"

/* Sets the walker's hooks that concern stacks and learned edges. */
void enx_check_stack_hook(struct enx_space *space);
/* The thread's own stack if `sp` is in it, or else an empty range. */
struct enx_range enx_check_stack_extent(uint64_t sp);
/* For a walk that has failed: whether one of those two variables lets it pass.
 */
bool enx_check_stack_excuse(struct enx_walk *walk);

static inline bool enx_check_stack(struct enx_walk *walk)
{
	return enx_faults()->skip_walk || enx_walk(walk) ||
	       enx_check_stack_excuse(walk);
}

#endif
