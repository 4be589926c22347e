/* SPDX-License-Identifier: MIT */
/* Gets a file's map from a store, or else makes it and puts it there. */
#ifndef DISASM_OBTAIN_H
#define DISASM_OBTAIN_H

#include <enx/map.h>

struct enx_store {
	const char *path;
	int fd; /* or -1 */
	bool quiet;
	bool ahead; /* no result is needed yet, and no message */
};

bool enx_obtain_open(struct enx_store *store);
/* The map of `path`, or NULL after a message. `*stored` if the store has it. */
struct enx_map_header *enx_obtain(const struct enx_store *store,
				  const char *path, bool *stored);
/*
 * Stores what maps it can, side by side and in silence. It passes over those
 * that another process is making.
 */
void enx_obtain_ahead(int store, char **files, size_t count);
/* Waits for any process that is making this one. */
void enx_obtain_await(int store, const char *path);

#endif
