// SPDX-License-Identifier: MIT
#include "sample.h"

#include <assert.h>
#include <err.h>
#include <stdio.h>
#include <sys/stat.h>

#include "tools/enx-disasm/analyse.h"
#include "tools/common/vec.h"

void sample_read(struct sample *sample, const char *path)
{
	FILE *file = fopen(path, "rb");
	struct stat st;

	if (!file || fstat(fileno(file), &st))
		err(1, "%s", path);
	*sample = (struct sample){ .data = enx_alloc(st.st_size, 1),
				   .size = st.st_size };
	if (fread(sample->data, 1, sample->size, file) != sample->size)
		errx(1, "%s: short read", path);
	fclose(file);
}

static void check_sites(const struct enx_map *map)
{
	uint32_t functions = enx_map_count(map, ENX_TABLE_FUNCTIONS);

	for (uint32_t i = 0; i + 1 < map->site_count; i++) {
		const struct enx_site *site = &map->sites[i];

		assert(site->offset <= map->header->code_size);
		assert(site->offset < site[1].offset);
		assert(enx_map_site(map, site->offset) == site);
		assert(site->function < functions);
		assert(site->kind != ENX_SITE_DIRECT ||
		       site->callee < functions);
		assert(site->kind != ENX_SITE_INDIRECT ||
		       site->callee == ENX_MAP_ANY ||
		       enx_map_pointer(map, site));
	}
}

static void check_rows(const struct enx_map *map)
{
	const struct enx_row *rows = enx_map_table(map, ENX_TABLE_ROWS);
	uint32_t count = enx_map_count(map, ENX_TABLE_ROWS);

	assert(!count || rows[count - 1].function == ENX_MAP_NONE);
	for (uint32_t i = 0; i + 1 < count; i++) {
		assert(rows[i].offset < rows[i + 1].offset);
		assert(rows[i + 1].offset <= map->header->code_size);
		assert(rows[i].function == ENX_MAP_NONE ||
		       (enx_map_function(map, rows[i].function) &&
			rows[i].rule < map->rule_count));
	}
}

static void check_rules(const struct enx_map *map)
{
	for (uint32_t i = 0; i < map->rule_count; i++) {
		const struct enx_rule *rule = &map->rules[i];

		assert(rule->cfa_base < ENX_RIP);
		assert(rule->flags & ENX_RULE_UNKNOWN ||
		       rule->saved[ENX_RIP].how != ENX_SAVED_SAME);
		assert(!(rule->flags & ENX_RULE_PLAIN) ||
		       (rule->flags & ~ENX_RULE_INFERRED) == ENX_RULE_PLAIN);
	}
}

static void check_functions(const struct enx_map *map)
{
	const uint32_t *tails = enx_map_table(map, ENX_TABLE_TAILS);
	uint32_t count = enx_map_count(map, ENX_TABLE_FUNCTIONS);

	for (uint32_t i = 0; i < count; i++) {
		const struct enx_function *function = enx_map_function(map, i);

		assert(function);
		for (uint32_t j = 0; j < function->locals; j++) {
			const uint32_t *local = &tails[function->first + j];

			assert(*local < count && *local != i);
			assert(!j || local[-1] < *local);
		}
	}
}

static void check_exports(const struct enx_map *map)
{
	const struct enx_export *slots = enx_map_table(map, ENX_TABLE_EXPORTS);
	uint32_t count = enx_map_count(map, ENX_TABLE_EXPORTS), used = 0;

	for (uint32_t i = 0; i < count; i++) {
		uint32_t probe = 0;

		if (!slots[i].name)
			continue;
		used++;
		assert(enx_map_next_export(map, slots[i].name, &probe));
		assert(slots[i].function == ENX_MAP_ANY ||
		       enx_map_function(map, slots[i].function));
	}
	assert(used <= count / 2);
}

static void check_graph(const struct enx_map *map)
{
	const uint32_t *nodes = enx_map_table(map, ENX_TABLE_NODES);
	const uint32_t *edges = enx_map_table(map, ENX_TABLE_EDGES);
	uint32_t count = enx_map_count(map, ENX_TABLE_NODES) - 1;

	assert(count == enx_map_count(map, ENX_TABLE_FUNCTIONS) +
				enx_map_count(map, ENX_TABLE_HOLDERS) + 1);
	assert(nodes[count] == enx_map_count(map, ENX_TABLE_EDGES));
	for (uint32_t i = 0; i < count; i++)
		assert(nodes[i] <= nodes[i + 1]);
	for (uint32_t i = 0; i < nodes[count]; i++) {
		uint32_t kind = edges[i] & ENX_EDGE_KIND;
		uint32_t to = edges[i] & ENX_EDGE_INDEX;

		if (kind == ENX_EDGE_IMPORT)
			assert(to < enx_map_count(map, ENX_TABLE_IMPORTS));
		else
			assert(to <
			       (kind == ENX_EDGE_NODE ? count : ENX_MAP_CALLS));
	}
}

const char *sample_analyse(struct sample *sample)
{
	struct enx_map_header *header;
	const char *error = enx_analyse(sample->data, sample->size, &header);

	sample->map.header = NULL;
	if (error)
		return error;
	error = enx_map_open(&sample->map, header, header->size);
	assert(!error);
	check_sites(&sample->map);
	check_rows(&sample->map);
	check_rules(&sample->map);
	check_functions(&sample->map);
	check_exports(&sample->map);
	check_graph(&sample->map);
	return error;
}

void sample_free(struct sample *sample)
{
	free((void *)sample->map.header);
	free(sample->data);
}

const struct enx_site *sample_site(const struct sample *sample,
				   uint64_t address)
{
	uint64_t offset = address - sample->map.header->code_start;

	return offset <= sample->map.header->code_size ?
		       enx_map_site(&sample->map, offset) :
		       NULL;
}

const struct enx_row *sample_row(const struct sample *sample, uint64_t address)
{
	uint64_t offset = address - sample->map.header->code_start;

	return offset <= sample->map.header->code_size ?
		       enx_map_row(&sample->map, offset) :
		       NULL;
}

const struct enx_rule *sample_rule(const struct sample *sample,
				   uint64_t address)
{
	const struct enx_row *row = sample_row(sample, address);

	return row ? &sample->map.rules[row->rule] : NULL;
}
