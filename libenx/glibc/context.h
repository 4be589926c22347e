/* SPDX-License-Identifier: MIT */
/*
 * Wraps makecontext. The walk must end at a context's first frame, but nothing
 * records where that lies. So the wrapper leaves a mark above it, made with a
 * secret key, which the walker looks for.
 */
#ifndef LIBENX_CONTEXT_H
#define LIBENX_CONTEXT_H

#include <stdint.h>

/* Gives the key. */
uint64_t enx_context_start(void);

#endif
