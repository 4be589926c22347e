// SPDX-License-Identifier: MIT
#include "emit.h"

#include <string.h>
#include <sys/param.h>

#include <enx/store.h>

#define MAX_RULES (1U << 19)
#define TABLE_ALIGNMENT 16

struct tables {
	VEC(struct enx_site) sites;
	enx_words buckets, argument_buckets, names;
	VEC(struct enx_row) rows;
	VEC(struct enx_export) exports;
};

static uint32_t patched(struct enx_program *program, uint64_t address,
			uint32_t rule)
{
	uint16_t flags = 0;

	for (size_t i = vec_rank(&program->patches, address);
	     i < program->patches.count &&
	     program->patches.items[i].start == address;
	     i++) {
		const struct enx_patch *patch = &program->patches.items[i];

		if (patch->rule != ENX_MAP_NONE)
			rule = patch->rule;
		flags |= patch->flags;
	}
	return flags ? enx_rule_with_flags(&program->rules, rule, flags) : rule;
}

static void add_sites(struct enx_program *program, struct tables *tables)
{
	uint64_t start = program->image.code_start;

	vec_for_each(call, &program->calls) {
		struct enx_site site = {
			.offset = call->end - start,
			.function = call->function,
			.callee = call->callee.kind == ENX_TARGET_ANY ?
					  ENX_MAP_ANY :
					  call->callee.value,
			.rule = patched(program, call->end - call->length,
					call->rule),
			.constrained = call->constrained,
			.kind = call->kind,
		};

		enx_site_abridge(&site, &program->rules.all.items[site.rule]);
		if (!tables->sites.count ||
		    vec_last(&tables->sites)->offset != site.offset)
			vec_push(&tables->sites, site);
		else if (site.kind > vec_last(&tables->sites)->kind)
			*vec_last(&tables->sites) = site;
	}
	vec_push(&tables->sites, { .offset = UINT32_MAX });
}

/* Gives `item` the buckets up to that of `offset`, unless they have one. */
static void fill_buckets(enx_words *buckets, int shift, uint64_t offset,
			 uint32_t item)
{
	while (buckets->count <= offset >> shift)
		vec_push(buckets, item);
}

static void add_buckets(const struct enx_program *program,
			struct tables *tables)
{
	uint64_t size = program->image.code_end - program->image.code_start;

	for (size_t i = 0; i < tables->sites.count; i++)
		fill_buckets(&tables->buckets, ENX_MAP_BUCKET_SHIFT,
			     MIN(tables->sites.items[i].offset, size), i);
	for (size_t i = 0; i < program->arguments.count; i++)
		fill_buckets(&tables->argument_buckets, ENX_MAP_ARGUMENT_SHIFT,
			     MIN(program->arguments.items[i].offset, size), i);
	fill_buckets(&tables->argument_buckets, ENX_MAP_ARGUMENT_SHIFT, size,
		     program->arguments.count);
}

/* A row replaces those that start at or after it. */
static void add_row(struct tables *tables, uint32_t offset, uint32_t function,
		    uint32_t rule)
{
	while (tables->rows.count && vec_last(&tables->rows)->offset >= offset)
		tables->rows.count--;
	if (!tables->rows.count ||
	    vec_last(&tables->rows)->function != function ||
	    vec_last(&tables->rows)->rule != rule)
		vec_push(&tables->rows, { offset, function, rule });
}

static void add_rows(struct enx_program *program, struct tables *tables)
{
	uint64_t start = program->image.code_start;

	vec_for_each(span, &program->spans) {
		add_row(tables, span->start - start, span->function,
			span->rule);
		for (size_t i = vec_rank(&program->patches, span->start);
		     i < program->patches.count &&
		     program->patches.items[i].start < span->end;
		     i++) {
			const struct enx_patch *patch =
				&program->patches.items[i];

			if (i && patch[-1].start == patch->start)
				continue;
			add_row(tables, patch->start - start, span->function,
				patched(program, patch->start, span->rule));
			add_row(tables, patch->end - start, span->function,
				span->rule);
		}
		add_row(tables, span->end - start, ENX_MAP_NONE, 0);
	}
}

static void add_exports(struct enx_program *program, struct tables *tables)
{
	size_t size = program->exports.count ? 2 : 0;

	while (size < 2 * program->exports.count)
		size *= 2;
	tables->exports.items = enx_alloc(size, sizeof(struct enx_export));
	tables->exports.count = size;
	vec_for_each(export, &program->exports) {
		for (uint32_t at = export->name; enx_program_spend(program, 1);
		     at++) {
			struct enx_export *slot =
				&tables->exports.items[at & (size - 1)];

			if (!slot->name)
				*slot = *export;
			if (slot->name == export->name &&
			    slot->function == export->function)
				break;
		}
	}
}

static void add_names(const struct enx_program *program, struct tables *tables)
{
	vec_for_each(export, &program->exports) {
		if (export->function == ENX_MAP_ANY)
			continue;
		while (tables->names.count <= export->function)
			vec_push(&tables->names, 0);
		tables->names.items[export->function] = export->name;
	}
}

struct part {
	const void *items;
	size_t count, size;
};

#define PART(vec)                                              \
	{                                                      \
		(vec).items, (vec).count, sizeof(*(vec).items) \
	}

static struct enx_map_header describe(const struct enx_image *image)
{
	return (struct enx_map_header){
		.magic = ENX_MAP_MAGIC,
		.version = ENX_MAP_VERSION,
		.content = enx_digest_content(image->data, image->size),
		.head = enx_digest_head(image->phdrs.items, image->phdrs.count,
					(uintptr_t)image->data, false),
		.code_start = image->code_start,
		.code_size = image->code_end - image->code_start,
		.flags = (image->makes_contexts ? ENX_MAP_MAKES_CONTEXTS : 0) |
			 (image->binds_now ? 0 : ENX_MAP_LAZY),
	};
}

static const char *join(const struct enx_program *program,
			const struct tables *tables,
			struct enx_map_header **map)
{
	const struct part parts[ENX_TABLE_COUNT] = {
		[ENX_TABLE_SITES] = PART(tables->sites),
		[ENX_TABLE_BUCKETS] = PART(tables->buckets),
		[ENX_TABLE_ROWS] = PART(tables->rows),
		[ENX_TABLE_RULES] = PART(program->rules.all),
		[ENX_TABLE_FUNCTIONS] = PART(program->functions),
		[ENX_TABLE_TAILS] = PART(program->tails),
		[ENX_TABLE_EXPORTS] = PART(tables->exports),
		[ENX_TABLE_NODES] = PART(program->nodes),
		[ENX_TABLE_HOLDERS] = PART(program->holders),
		[ENX_TABLE_EDGES] = PART(program->edges),
		[ENX_TABLE_IMPORTS] = PART(program->imports),
		[ENX_TABLE_PINS] = PART(program->pins),
		[ENX_TABLE_HOOKS] = PART(program->hooks),
		[ENX_TABLE_PASSED] = PART(program->passed),
		[ENX_TABLE_FORWARDERS] = PART(program->forwarders),
		[ENX_TABLE_ARGUMENTS] = PART(program->arguments),
		[ENX_TABLE_ARGUMENT_BUCKETS] = PART(tables->argument_buckets),
		[ENX_TABLE_EVENTS] = PART(program->events),
		[ENX_TABLE_STARTS] = PART(program->starts),
		[ENX_TABLE_LABELS] = PART(program->labels),
		[ENX_TABLE_NAMES] = PART(tables->names),
		[ENX_TABLE_POINTERS] = PART(program->pointers),
		[ENX_TABLE_ENTRIES] = PART(program->entries),
		[ENX_TABLE_EXITS] = PART(program->exits),
	};
	struct enx_map_header header = describe(&program->image);
	size_t size = sizeof(header);

	if (program->debugged)
		header.flags |= ENX_MAP_DEBUGGED;
	vec_for_each(name, &program->imports)
		header.import_sieve |= enx_map_sieve(*name);
	vec_for_each(export, &program->exports)
		header.export_sieve |= enx_map_sieve(export->name);
	header.entry =
		enx_program_function_at(program, program->image.header.e_entry);
	for (int id = 0; id < ENX_TABLE_COUNT; id++) {
		size += -size % TABLE_ALIGNMENT;
		header.tables[id] =
			(struct enx_map_table){ size, parts[id].count };
		size += parts[id].count * parts[id].size;
	}
	if (size > ENX_MAP_MAX_SIZE || program->events.count >= ENX_EVENT_NONE)
		return "its map would be larger than 2 GiB";
	if (program->rules.all.count > MAX_RULES)
		return "it has more than 524,288 kinds of frame";
	header.size = size;

	*map = enx_alloc(size, 1);
	**map = header;
	for (int id = 0; id < ENX_TABLE_COUNT; id++)
		if (parts[id].count)
			memcpy((char *)*map + header.tables[id].offset,
			       parts[id].items,
			       parts[id].count * parts[id].size);
	(*map)->checksum = enx_map_checksum(*map);
	return NULL;
}

const char *enx_emit(struct enx_program *program, struct enx_map_header **map)
{
	struct tables tables = { 0 };
	const char *error = "the code is too tangled to analyse";

	vec_sort(&program->patches);
	add_sites(program, &tables);
	add_buckets(program, &tables);
	add_rows(program, &tables);
	add_exports(program, &tables);
	add_names(program, &tables);
	if (enx_program_spend(program, 1))
		error = join(program, &tables, map);
	free(tables.names.items);
	free(tables.exports.items);
	free(tables.rows.items);
	free(tables.argument_buckets.items);
	free(tables.buckets.items);
	free(tables.sites.items);
	return error;
}
