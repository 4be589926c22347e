/* SPDX-License-Identifier: MIT */
/*
 * The loader's private state, _rtld_global: its lock, and the list of objects
 * in each namespace. Public calls give neither in a signal handler, and
 * before 2.35 they give only the first namespace.
 */
#ifndef LIBENX_LOADER_STATE_H
#define LIBENX_LOADER_STATE_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* Finds it all by the lock, which the caller holds. */
void enx_loader_state_find(void);
bool enx_loader_state_found(void);

/* Whether this thread, which glibc must have made, holds the loader's lock. */
bool enx_loader_is_locked(void);
/* Changes whenever an object joins or leaves a list. */
uint64_t enx_loader_generation(void);
uint32_t enx_loader_namespace_count(void);
/* NULL if it is empty. */
const struct link_map *enx_loader_first_object(uint32_t space);

/*
 * The object whose addresses hold this one, or NULL. Those are the two words at
 * `bounds` in a link_map. It needs no lock.
 */
const struct link_map *enx_loader_search(uint64_t address, uint32_t bounds);

#endif
