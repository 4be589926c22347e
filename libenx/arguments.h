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

#endif
