/* SPDX-License-Identifier: MIT */
/*
 * Reads a map. Freestanding. Opening checks the shape of the tables; an index
 * that one table holds into another is checked where it is followed.
 */
#ifndef LIBENX_MAP_H
#define LIBENX_MAP_H

#include <stdbool.h>

#include <enx/map.h>

struct enx_map {
	const struct enx_site *sites;
	const uint32_t *buckets;
	const struct enx_rule *rules;
	uint32_t site_count, rule_count;
	const struct enx_map_header *header;
};

/* Returns NULL, or why the 16-byte aligned `data` is not a usable map. */
const char *enx_map_open(struct enx_map *map, const void *data, size_t size);

static inline const void *enx_map_table(const struct enx_map *map,
					enum enx_map_table_id id)
{
	return (const char *)map->header + map->header->tables[id].offset;
}

static inline uint32_t enx_map_count(const struct enx_map *map,
				     enum enx_map_table_id id)
{
	return map->header->tables[id].count;
}

/* `offset` is at most the code's size. The site's rule exists. */
static inline const struct enx_site *enx_map_site(const struct enx_map *map,
						  uint32_t offset)
{
	uint32_t first = map->buckets[offset >> ENX_MAP_BUCKET_SHIFT];
	const struct enx_site *site;

	if (first >= map->site_count)
		return NULL;
	for (site = map->sites + first; site->offset < offset; site++)
		;
	if (site->offset != offset || site->rule >= map->rule_count)
		return NULL;
	return site;
}

/* The row that covers `offset`, if there is code there. Its rule exists. */
const struct enx_row *enx_map_row(const struct enx_map *map, uint32_t offset);

/* NULL unless the function and all of its tails exist. */
const struct enx_function *enx_map_function(const struct enx_map *map,
					    uint32_t index);

bool enx_map_has_local(const struct enx_map *map,
		       const struct enx_function *function, uint32_t local);

/* The rows for a register at `offset`. */
const struct enx_argument *enx_map_arguments(const struct enx_map *map,
					     uint32_t offset, int reg,
					     uint32_t *count);

/* Steps through the exports called `name`. `*probe` starts at 0. */
static inline const struct enx_export *
enx_map_next_export(const struct enx_map *map, uint32_t name, uint32_t *probe)
{
	const struct enx_export *slots = enx_map_table(map, ENX_TABLE_EXPORTS);
	uint32_t count = enx_map_count(map, ENX_TABLE_EXPORTS);

	while (*probe < count) {
		const struct enx_export *slot =
			&slots[(name + (*probe)++) & (count - 1)];

		if (!slot->name)
			break;
		if (slot->name == name)
			return slot;
	}
	return NULL;
}

#endif
