/* SPDX-License-Identifier: MIT */
/* The walk that decides whenever the fast path in walk.c cannot pass a stack.
 */
#ifndef CORE_FULL_WALK_H
#define CORE_FULL_WALK_H

#include "walk-state.h"

bool enx_full_walk(struct enx_walk *walk);

#endif
