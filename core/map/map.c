// SPDX-License-Identifier: MIT
#include "map.h"

#include <enx/store.h>

static const size_t entry_size[ENX_TABLE_COUNT] = {
	[ENX_TABLE_SITES] = sizeof(struct enx_site),
	[ENX_TABLE_BUCKETS] = sizeof(uint32_t),
	[ENX_TABLE_ROWS] = sizeof(struct enx_row),
	[ENX_TABLE_RULES] = sizeof(struct enx_rule),
	[ENX_TABLE_FUNCTIONS] = sizeof(struct enx_function),
	[ENX_TABLE_TAILS] = sizeof(uint32_t),
	[ENX_TABLE_EXPORTS] = sizeof(struct enx_export),
	[ENX_TABLE_NODES] = sizeof(uint32_t),
	[ENX_TABLE_HOLDERS] = 2 * sizeof(uint64_t),
	[ENX_TABLE_EDGES] = sizeof(uint32_t),
	[ENX_TABLE_IMPORTS] = sizeof(uint32_t),
	[ENX_TABLE_PINS] = sizeof(struct enx_pin),
	[ENX_TABLE_HOOKS] = sizeof(struct enx_hook),
	[ENX_TABLE_PASSED] = sizeof(struct enx_named),
	[ENX_TABLE_FORWARDERS] = sizeof(struct enx_named),
	[ENX_TABLE_ARGUMENTS] = sizeof(struct enx_argument),
	[ENX_TABLE_ARGUMENT_BUCKETS] = sizeof(uint32_t),
	[ENX_TABLE_EVENTS] = sizeof(struct enx_event),
	[ENX_TABLE_STARTS] = sizeof(uint32_t),
	[ENX_TABLE_LABELS] = sizeof(struct enx_label),
	[ENX_TABLE_NAMES] = sizeof(uint32_t),
	[ENX_TABLE_POINTERS] = sizeof(struct enx_pointer),
	[ENX_TABLE_ENTRIES] = sizeof(struct enx_entry),
	[ENX_TABLE_EXITS] = sizeof(struct enx_exit),
};

static bool tables_fit(const struct enx_map_header *header)
{
	const struct enx_map_table *tables = header->tables;
	uint32_t exports = tables[ENX_TABLE_EXPORTS].count;

	for (int id = 0; id < ENX_TABLE_COUNT; id++)
		if (tables[id].offset % 16 ||
		    tables[id].offset + tables[id].count * entry_size[id] >
			    header->size)
			return false;
	return header->code_size <= ENX_MAP_MAX_CODE &&
	       tables[ENX_TABLE_BUCKETS].count ==
		       (header->code_size >> ENX_MAP_BUCKET_SHIFT) + 1 &&
	       tables[ENX_TABLE_ARGUMENT_BUCKETS].count ==
		       (header->code_size >> ENX_MAP_ARGUMENT_SHIFT) + 1 &&
	       tables[ENX_TABLE_SITES].count && !(exports & (exports - 1));
}

void enx_map_point(struct enx_map *map, const struct enx_map_header *header)
{
	map->header = header;
	map->sites = enx_map_table(map, ENX_TABLE_SITES);
	map->buckets = enx_map_table(map, ENX_TABLE_BUCKETS);
	map->rules = enx_map_table(map, ENX_TABLE_RULES);
	map->site_count = enx_map_count(map, ENX_TABLE_SITES);
	map->rule_count = enx_map_count(map, ENX_TABLE_RULES);
	map->function_count = enx_map_count(map, ENX_TABLE_FUNCTIONS);
	map->name_count = enx_map_count(map, ENX_TABLE_NAMES);
	map->names = enx_map_table(map, ENX_TABLE_NAMES);
	map->arguments = enx_map_table(map, ENX_TABLE_ARGUMENTS);
	map->arguments_end =
		map->arguments + enx_map_count(map, ENX_TABLE_ARGUMENTS);
	map->argument_buckets = enx_map_table(map, ENX_TABLE_ARGUMENT_BUCKETS);
}

const char *enx_map_open_stamped(struct enx_map *map, const void *data,
				 size_t size, long stamp)
{
	const struct enx_map_header *header = data;

	if (size < sizeof(*header))
		return "the map is truncated";
	if (header->magic != ENX_MAP_MAGIC)
		return "not a map";
	if (header->version != ENX_MAP_VERSION)
		return "the map is from another release";
	if (header->size != size)
		return "the map has the wrong size";
	if (stamp != enx_store_stamp(header) &&
	    header->checksum != enx_map_checksum(header))
		return "the map is corrupt";
	if (!tables_fit(header))
		return "the map's tables do not fit";

	enx_map_point(map, header);
	if (stamp != enx_store_stamp(header) &&
	    map->sites[map->site_count - 1].offset != UINT32_MAX)
		return "the map's sites have no end";
	return NULL;
}

const struct enx_row *enx_map_row(const struct enx_map *map, uint32_t offset)
{
	const struct enx_row *rows = enx_map_table(map, ENX_TABLE_ROWS);
	uint32_t low = 0, high = enx_map_count(map, ENX_TABLE_ROWS);

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (rows[middle].offset <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low || rows[low - 1].function == ENX_MAP_NONE ||
	    rows[low - 1].rule >= map->rule_count)
		return NULL;
	return &rows[low - 1];
}
