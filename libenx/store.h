/* SPDX-License-Identifier: MIT */
/* Gets a loaded object its map: from memory, from a store or newly made. */
#ifndef LIBENX_STORE_H
#define LIBENX_STORE_H

#include <elf.h>

#include "space.h"

struct enx_tables;

/*
 * False if `path` is not the object's file. Otherwise sets the object's map, if
 * one can be had.
 */
bool enx_store_find(struct enx_tables *tables, struct enx_object *object,
		    const char *path);
void enx_store_find_vdso(struct enx_tables *tables, struct enx_object *object,
			 const Elf64_Ehdr *vdso);

/* Whether the system's store comes before the one in the settings. */
bool enx_store_reads_system(void);
/* For what a store keeps beside maps. False unless it is trusted and whole. */
bool enx_store_read(const char *store, const char *name, void *data,
		    size_t size);
/*
 * To the process's own store, in place, with calls that no filter lacks. Every
 * writer has the same bytes, and a part of them must fail a checksum.
 */
void enx_store_write(const char *name, const void *data, size_t size);

extern const char enx_store_system[];

/* For start-up: between these two, the first store is opened only once. */
void enx_store_hold(void);
void enx_store_release(void);

#endif
