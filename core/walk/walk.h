/* SPDX-License-Identifier: MIT */
/*
 * The stack walker. It calls nothing but the hooks in its struct enx_space,
 * and reads the stack through one accessor, so tests can run it on made-up
 * stacks.
 */
#ifndef CORE_WALK_H
#define CORE_WALK_H

#include "walk-state.h"

/* True if the program's own code could have produced the whole stack. */
bool enx_walk(struct enx_walk *walk);

#endif
