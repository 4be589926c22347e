/* SPDX-License-Identifier: MIT */
/*
 * Sees which program a wrapper is about to start. The module has the last word,
 * but only once the process has become that program.
 */
#ifndef LIBENX_PROGRAMS_H
#define LIBENX_PROGRAMS_H

#include "walk.h"

/* Learns the program, or reports it if the profile lacks it. */
void enx_programs_check(struct enx_walk *walk, uint32_t wrapper);

#endif
