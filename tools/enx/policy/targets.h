/* SPDX-License-Identifier: MIT */
/* Which functions the walk accepts below a call through a pointer. */
#ifndef TOOL_TARGETS_H
#define TOOL_TARGETS_H

#include "core/space/space.h"
#include "linked.h"

/* A set of functions is a byte for each, one part after the other. */
struct enx_targets {
	struct enx_space space; /* an object for each part */
	size_t *first; /* each part's first byte, and then the size */
	uint8_t *taken;
};

void enx_targets_init(struct enx_targets *targets,
		      const struct enx_linked *linked);

static inline size_t enx_targets_size(const struct enx_targets *targets)
{
	return targets->first[targets->space.count];
}

/*
 * For a site that calls through a pointer: a text that is the same for sites of
 * the part with the same targets. NULL for any other. The caller frees it.
 */
char *enx_targets_key(const struct enx_map *map, const struct enx_site *site);
/* The caller frees the set. */
uint8_t *enx_targets_of(const struct enx_targets *targets, uint32_t part,
			const struct enx_site *site);

#endif
