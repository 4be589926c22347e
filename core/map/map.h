/* SPDX-License-Identifier: MIT */
/*
 * Reads a map. Opening checks the shape of the tables; an index
 * that one table holds into another is checked where it is followed.
 */
#ifndef CORE_MAP_H
#define CORE_MAP_H

#include <stdbool.h>

#include <enx/map.h>

/* Keeps the compiler from holding copies of a value on the usual path. */
#define ENX_FORGET(variable) __asm__("" : "+r"(variable))

struct enx_map {
	const struct enx_site *sites;
	const uint32_t *buckets;
	const struct enx_rule *rules;
	uint32_t site_count, rule_count, function_count, name_count;
	const uint32_t *names;
	const struct enx_map_header *header;
	const struct enx_argument *arguments, *arguments_end;
	const uint32_t *argument_buckets;
};

/*
 * These return NULL, or why the 16-byte aligned `data` is not a usable map. Its
 * enx_store_stamp() stands in for the checks that would read past its header.
 */
const char *enx_map_open_stamped(struct enx_map *map, const void *data,
				 size_t size, long stamp);

static inline const char *enx_map_open(struct enx_map *map, const void *data,
				       size_t size)
{
	return enx_map_open_stamped(map, data, size, 0);
}

/* For a map that has been opened before. */
void enx_map_point(struct enx_map *map, const struct enx_map_header *header);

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

/*
 * The site at `offset`, which is at most the code's size. Unless `exact`, the
 * next one will do, and that can be the end marker.
 */
static inline __attribute__((always_inline)) const struct enx_site *
enx_map_seek_site(const struct enx_map *map, uint64_t offset, bool exact)
{
	uint64_t first = map->buckets[offset >> ENX_MAP_BUCKET_SHIFT];
	const struct enx_site *site;

	if (first >= map->site_count)
		return NULL;
	site = map->sites + first;
	if (__builtin_expect(site->offset != (uint32_t)offset, 0)) {
		ENX_FORGET(site);
		ENX_FORGET(offset);
		while (site->offset < offset)
			site++;
		if (exact && site->offset != offset)
			return NULL;
	}
	if (!site)
		__builtin_unreachable();
	return site;
}

/* The site at `offset`, or NULL. Its rule may not exist. */
static inline const struct enx_site *
enx_map_find_site(const struct enx_map *map, uint64_t offset)
{
	return enx_map_seek_site(map, offset, true);
}

/* The same, but its rule exists. */
static inline const struct enx_site *enx_map_site(const struct enx_map *map,
						  uint32_t offset)
{
	const struct enx_site *site = enx_map_find_site(map, offset);

	return site && site->rule < map->rule_count ? site : NULL;
}

/* The row that covers `offset`, if there is code there. Its rule exists. */
const struct enx_row *enx_map_row(const struct enx_map *map, uint32_t offset);

/* NULL unless the function and all of its tails exist. */
static inline const struct enx_function *
enx_map_function(const struct enx_map *map, uint32_t index)
{
	const struct enx_function *function;

	if (index >= map->function_count)
		return NULL;
	function = enx_map_table(map, ENX_TABLE_FUNCTIONS);
	function += index;
	if ((uint64_t)function->first + function->locals + function->imports >
	    enx_map_count(map, ENX_TABLE_TAILS))
		return NULL;
	return function;
}

static inline struct enx_label enx_map_label(const struct enx_map *map,
					     uint32_t function)
{
	const struct enx_label *labels = enx_map_table(map, ENX_TABLE_LABELS);

	return function < enx_map_count(map, ENX_TABLE_LABELS) ?
		       labels[function] :
		       (struct enx_label){ 0 };
}

/* For an indirect call. NULL if nothing is known. */
static inline const struct enx_pointer *
enx_map_pointer(const struct enx_map *map, const struct enx_site *site)
{
	const struct enx_pointer *pointers =
		enx_map_table(map, ENX_TABLE_POINTERS);

	return site->kind == ENX_SITE_INDIRECT &&
			       site->callee <
				       enx_map_count(map, ENX_TABLE_POINTERS) ?
		       &pointers[site->callee] :
		       NULL;
}

static inline bool enx_map_has_local(const struct enx_map *map,
				     const struct enx_function *function,
				     uint32_t local)
{
	const uint32_t *tails = enx_map_table(map, ENX_TABLE_TAILS);
	uint32_t count = function->locals;

	/* Halves a long list, and reads through what is left. */
	for (tails += function->first; count > 16; count -= count / 2)
		if (tails[count / 2] <= local)
			tails += count / 2;
	for (const uint32_t *end = tails + count; tails < end; tails++)
		if (*tails == local)
			return true;
	return false;
}

/* The rows from the first at or after `offset`, which is at most the code's
 * size. */
static inline const struct enx_argument *
enx_map_arguments_from(const struct enx_map *map, uint32_t offset,
		       const struct enx_argument **end)
{
	const struct enx_argument *row =
		map->arguments +
		map->argument_buckets[offset >> ENX_MAP_ARGUMENT_SHIFT];

	*end = map->arguments_end;
	while (row < *end && row->offset < offset)
		row++;
	return row;
}

/* The rows for a register at `offset`. */
static inline const struct enx_argument *
enx_map_arguments(const struct enx_map *map, uint32_t offset, int reg,
		  uint32_t *count)
{
	const struct enx_argument *row, *end;

	*count = 0;
	if (offset > map->header->code_size)
		return NULL;
	for (row = enx_map_arguments_from(map, offset, &end);
	     row < end && row->offset == offset && row->reg <= reg; row++)
		*count += row->reg == reg;
	return row - *count;
}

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
