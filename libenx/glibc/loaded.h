/* SPDX-License-Identifier: MIT */
/* What glibc's loader has loaded, read from its own lists. */
#ifndef LIBENX_LOADED_H
#define LIBENX_LOADED_H

#include <link.h>

#include "core/space/space.h"

/*
 * Finds glibc's private fields, after enx_load_events_start(). Gives this
 * library's path, or NULL if they are not as expected. `foreign_threads` if the
 * program may make threads itself.
 */
const char *enx_loaded_start(bool foreign_threads);
/* An address in the loader's code. */
uint64_t enx_loaded_loader(void);

/* Goes through the objects of every namespace. Starts as all zeros. */
struct enx_loaded_cursor {
	uint32_t spaces; /* that it has begun on */
	const struct link_map *map;
};

/* NULL after the last. The caller holds the loader's lock. */
const struct link_map *enx_loaded_next(struct enx_loaded_cursor *cursor);
bool enx_loaded_is_program(const struct enx_loaded_cursor *cursor);
bool enx_loaded_in_first_namespace(const struct enx_loaded_cursor *cursor);

/* Fills in all but the map and the flags. False if there is no code. */
bool enx_loaded_describe(const struct link_map *map, struct enx_object *object);
/* Whether it finds glibc's functions before our wrappers. */
bool enx_loaded_has_own_scope(const struct link_map *map);
/* NULL if it has none. */
const Elf64_Nhdr *enx_loaded_build_id(const struct enx_object *object);
/* Fills in `image`, `build_id` and `build_word`, if it has a build ID. */
void enx_loaded_note_build(struct enx_object *object);

/* A cheap test that the loader's object is that one. False if it is unsure. */
bool enx_loaded_plainly_is(const struct link_map *map,
			   const struct enx_object *listed);

static inline bool enx_loaded_same(const struct enx_object *a,
				   const struct enx_object *b)
{
	return a->start == b->start && a->size == b->size && a->head == b->head;
}

/* The hook `identify` of a struct enx_space. Async-signal-safe. */
const struct enx_object *enx_loaded_identify(uint64_t address,
					     const struct enx_object *listed,
					     struct enx_object *scratch);
/* Whether this thread is loading an object that `listed` lacks. */
bool enx_loaded_is_ahead(const struct enx_space *listed);

#endif
