/* SPDX-License-Identifier: MIT */
/* The walk's one call into glibc, which may use any vector register. */
#ifndef LIBENX_VECTORS_H
#define LIBENX_VECTORS_H

/* What the processor can say of its vector registers. Two are for xgetbv. */
#define ENX_VECTORS_ENABLED 0 /* which kinds there are */
#define ENX_VECTORS_IN_USE 1 /* which of them hold anything but zeros */
#define ENX_VECTORS_SSE 2 /* nothing, as it has xmm alone */

#ifndef __ASSEMBLER__
#include <link.h>
#include <stdbool.h>

#include <enx/abi.h>

/* glibc's struct dl_find_object, which its headers have only from 2.35. */
struct enx_found {
	uint64_t flags;
	struct enx_range image;
	const struct link_map *map;
	uint64_t rest[8];
};

/* Whether this glibc has _dl_find_object. */
bool enx_can_find_objects(void);
/* That function, but it keeps them all and needs no aligned stack. */
int enx_find_object(uint64_t address, struct enx_found *found,
		    uint32_t vectors);
#endif

#endif
