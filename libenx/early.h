/* SPDX-License-Identifier: MIT */
/*
 * The loader relocates a preload after the program's libraries, whose IFUNC
 * resolvers can call a wrapper meanwhile. Until then no pointer in our data
 * holds, and no import can be called.
 */
#ifndef LIBENX_EARLY_H
#define LIBENX_EARLY_H

#include <link.h>
#include <stdbool.h>

bool enx_early(void);
/* The default definition of a function after ours, or NULL. */
void *enx_early_next(const char *name);
void *enx_early_after(const struct link_map *ours, const char *name);

#endif
