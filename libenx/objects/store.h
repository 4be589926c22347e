/* SPDX-License-Identifier: MIT */
/*
 * Gets a loaded object its map: one that is in memory already, one from a store
 * (a directory of maps), or a new one from the analyser.
 */
#ifndef LIBENX_STORE_H
#define LIBENX_STORE_H

#include <elf.h>

#include "core/space/space.h"
#include "libenx/base/read-only.h"

#define ENX_MAX_MAPS 4096

/* For start-up: between these two, the first store is opened only once. */
void enx_store_hold(void);
void enx_store_release(void);
/* Gives a new draft the list of the maps that are in memory. */
void enx_store_begin_update(struct enx_draft draft);

/*
 * False if `path` is not the object's file. Otherwise sets the object's map, if
 * one can be had.
 */
bool enx_store_find(struct enx_draft draft, struct enx_object *object,
		    const char *path);
void enx_store_find_vdso(struct enx_draft draft, struct enx_object *object,
			 const Elf64_Ehdr *vdso);

/* Whether a range overlaps a map that is in memory. */
bool enx_store_overlaps(struct enx_range range);

/* The stores to read, in order, from 0. NULL after the last. */
const char *enx_store_to_read(int index);
/* For what a store keeps beside maps. False unless it is trusted and whole. */
bool enx_store_read(const char *store, const char *name, void *data,
		    size_t size);
/*
 * To the process's own store, in place, with calls that no filter lacks. Every
 * writer has the same bytes, and a part of them must fail a checksum.
 */
void enx_store_write(const char *name, const void *data, size_t size);

#endif
