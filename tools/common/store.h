/* SPDX-License-Identifier: MIT */
/* Keeps maps in a directory, as include/enx/store.h lays it out. */
#ifndef COMMON_STORE_H
#define COMMON_STORE_H

#include <enx/map.h>

#include "input.h"

/* That work at once for one command. Each needs the memory for its own file. */
#define ENX_STORE_MAX_ANALYSERS 4

/* The store to use if none is named; NULL if there is no home to put it in. */
char *enx_store_default(void);

/* Creates the store if need be. NULL, or the cause of failure. */
const char *enx_store_open(const char *path, int *store);

/*
 * The sound map of `input` that the store holds, or NULL. The caller frees it.
 */
struct enx_map_header *enx_store_find(int store, struct enx_input *input);

/* Whether it has a map for the file as it is now. This reads neither. */
bool enx_store_has_link(int store, const struct enx_input *input);

/* These two return 0 or a negative errno, and leave nothing half done. */
int enx_store_add(int store, const struct enx_map_header *map);
int enx_store_link(int store, const struct enx_input *input,
		   const struct enx_map_header *map);

/* Writes all of a map. Returns 0 or a negative errno. */
int enx_store_write(int fd, const struct enx_map_header *map);

#endif
