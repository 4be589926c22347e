/* SPDX-License-Identifier: MIT */
/* Finds the functions that the wrappers stand in front of. */
#ifndef LIBENX_NEXT_H
#define LIBENX_NEXT_H

#include <link.h>
#include <stddef.h>

/*
 * The definition that comes after ours, as RTLD_NEXT gives it. `version` can be
 * NULL or empty. It works before start-up too.
 */
void *enx_next_definition(const char *name, const char *version);
/* Calls glibc's dlsym, and not our wrapper. After the first of the above. */
void *enx_next_dlsym(void *handle, const char *name);
/* This library's entry in the loader's list. */
const struct link_map *enx_next_own_object(void);

#endif
