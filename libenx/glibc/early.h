/* SPDX-License-Identifier: MIT */
/*
 * Finds functions before the library has been relocated. The loader relocates a
 * preload after the program's own libraries, and their IFUNC resolvers can call
 * a wrapper in the meantime. Until relocation no pointer in our data is valid,
 * and no import can be called.
 */
#ifndef LIBENX_EARLY_H
#define LIBENX_EARLY_H

#include <link.h>
#include <stdbool.h>

/* Whether relocation has yet to happen. */
bool enx_early(void);
/* The default definition of a function after ours, or NULL. */
void *enx_early_next(const char *name);
void *enx_early_after(const struct link_map *ours, const char *name);
/* This library's, in the list that begins with `map`. */
const struct link_map *enx_early_own_object(const struct link_map *map);

#endif
