/* SPDX-License-Identifier: MIT */
/*
 * The few facts that change when the library may make no system call, and so
 * cannot be kept read-only. The module keeps its own record of each, and a
 * forged hint passes none of its checks.
 */
#ifndef LIBENX_HINTS_H
#define LIBENX_HINTS_H

#include <stdbool.h>

#include <enx/status.h>

#include "visibility.h"

extern ENX_HIDDEN struct enx_hints enx_hints;

/*
 * Whether the program has installed a seccomp filter. The filter could kill it
 * for a system call of ours, so from then on the library makes none.
 */
static inline bool enx_is_sandboxed(void)
{
	return __atomic_load_n(&enx_hints.sandboxed, __ATOMIC_RELAXED);
}

/* Sees a system call before it is made, in case it installs a filter. */
void enx_hints_see_call(int number, uint64_t a, uint64_t b, uint64_t c);

/* Whether the loader has an object that the tables lack. */
static inline void enx_hints_set_unlisted(bool unlisted)
{
	__atomic_store_n(&enx_hints.mapless, unlisted, __ATOMIC_RELAXED);
}

static inline bool enx_hints_unlisted(void)
{
	return __atomic_load_n(&enx_hints.mapless, __ATOMIC_RELAXED);
}

#endif
