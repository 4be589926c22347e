/* SPDX-License-Identifier: MIT */
/* What the loader has loaded, read from its own lists. */
#ifndef LIBENX_LOADED_H
#define LIBENX_LOADED_H

#include <link.h>

#include "space.h"

/* Goes through every namespace. Starts as all zeros. */
struct enx_loaded_cursor {
	const struct r_debug_extended *space;
	const struct link_map *map;
};

/* False if this glibc's structures are not as expected. */
bool enx_loaded_start(void);
/* Part of that, for a caller that holds the loader's lock. */
void enx_loaded_find_lock(void);
/* The caller holds the loader's lock. */
const struct link_map *enx_loaded_next(struct enx_loaded_cursor *cursor);
/* Fills in all but the map and the flags. False if there is no code. */
bool enx_loaded_describe(const struct link_map *map, struct enx_object *object);

/* Whether it looks for symbols in a scope of its own first, and so misses ours.
 */
bool enx_loaded_is_apart(const struct link_map *map);
/* NULL if it has none. */
const Elf64_Nhdr *enx_loaded_build_id(const struct enx_object *object);
/* Fills in what tells a late object at a glance, if it has that. */
void enx_loaded_note_build(struct enx_object *object);

static inline bool enx_loaded_same(const struct enx_object *a,
				   const struct enx_object *b)
{
	return a->start == b->start && a->size == b->size && a->head == b->head;
}

/* The hook of a struct enx_space. Async-signal-safe. */
const struct enx_object *enx_loaded_identify(uint64_t address,
					     const struct enx_object *listed,
					     struct enx_object *scratch);
/* Whether this thread is loading an object that the tables have yet to list. */
bool enx_loaded_is_ahead(void);

#endif
