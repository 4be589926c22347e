/* SPDX-License-Identifier: MIT */
/* Fills a store with the maps of several files, on several processors. */
#ifndef DISASM_WARM_H
#define DISASM_WARM_H

#include <stdbool.h>
#include <stddef.h>

/*
 * Calls `analyse` for each file that the store lacks, the largest first, in
 * this process and in children. It is to pass over a file that another has
 * claimed.
 */
void enx_warm(int store, char *const *paths, size_t count,
	      void (*analyse)(int store, const char *path));

#endif
