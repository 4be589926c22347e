/* SPDX-License-Identifier: MIT */
/*
 * Hooks: functions that a program puts in the place of others on purpose, as
 * profilers do. A profile lists those that the walker is to accept.
 */
#ifndef LIBENX_DETOURS_H
#define LIBENX_DETOURS_H

#include "core/space/space.h"

/* Gives the walker the profile's, or has it learn them. */
void enx_detours_start(struct enx_space *space);

#endif
