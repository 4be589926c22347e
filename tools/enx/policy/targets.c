// SPDX-License-Identifier: MIT
#include "targets.h"

#include <inttypes.h>

#include "core/walk/chains.h"

struct search {
	struct enx_chains chains;
	const struct enx_targets *targets;
	uint8_t *set;
	bool lost; /* a chain of jumps goes through an unknown pointer */
};

void enx_targets_init(struct enx_targets *targets,
		      const struct enx_linked *linked)
{
	uint32_t count = linked->link.part_count;
	struct enx_object *objects = g_new0(struct enx_object, count);

	targets->space =
		(struct enx_space){ .objects = objects, .count = count };
	targets->first = g_new0(size_t, count + 1);
	for (uint32_t i = 0; i < count; i++) {
		objects[i].map = linked->link.parts[i].map;
		objects[i].size = objects[i].map.header->code_size;
		objects[i].taken = enx_link_taken(&linked->link, i);
		if (i == linked->program)
			objects[i].flags = ENX_OBJECT_PROGRAM;
		targets->first[i + 1] =
			targets->first[i] + objects[i].map.function_count;
	}
	targets->taken = g_malloc(enx_targets_size(targets));
	for (uint32_t i = 0; i < count; i++)
		for (uint32_t id = 0; id < objects[i].map.function_count; id++)
			targets->taken[targets->first[i] + id] =
				enx_callee_is_taken(
					(struct enx_callee){ &objects[i], id });
}

/* Adds a function, and those of its object that it jumps to. */
static void add_locals(struct enx_chains *chains, struct enx_callee callee)
{
	struct search *search = (struct search *)chains;
	const struct enx_map *map = &callee.object->map;
	const struct enx_function *function = enx_map_function(map, callee.id);
	const uint32_t *tails = enx_map_table(map, ENX_TABLE_TAILS);
	uint8_t *set =
		search->set +
		search->targets->first[callee.object - chains->space->objects];

	if (!function)
		return;
	set[callee.id] = true;
	for (uint32_t i = 0; i < function->locals; i++)
		if (tails[function->first + i] < map->function_count)
			set[tails[function->first + i]] = true;
}

static void add_function(struct search *search, struct enx_callee callee);

static void add_name(struct search *search, uint32_t name)
{
	const struct enx_space *space = &search->targets->space;

	for (uint32_t i = 0; i < space->count; i++) {
		const struct enx_map *map = &space->objects[i].map;
		const struct enx_export *export;
		uint32_t probe = 0;

		while ((export = enx_map_next_export(map, name, &probe)))
			if (export->function >= map->function_count ||
			    !search->set[search->targets->first[i] +
					 export->function])
				add_function(search,
					     (struct enx_callee){
						     &space->objects[i],
						     export->function });
	}
}

static void add_function(struct search *search, struct enx_callee callee)
{
	const struct enx_map *map = &callee.object->map;
	const struct enx_function *function = enx_map_function(map, callee.id);
	const uint32_t *tails = enx_map_table(map, ENX_TABLE_TAILS);

	search->lost |= !function || function->flags & (ENX_FUNCTION_OPEN |
							ENX_FUNCTION_WILD);
	add_locals(&search->chains, callee);
	for (uint32_t i = 0; function && i < function->imports; i++)
		add_name(search, tails[function->first + function->locals + i]);
}

static void add_admitted(struct search *search, uint32_t part, bool any)
{
	const struct enx_targets *targets = search->targets;
	struct enx_callee callee = { &targets->space.objects[part], 0 };

	for (size_t at = targets->first[part]; at < targets->first[part + 1];
	     at++, callee.id++)
		search->set[at] |=
			targets->taken[at] &&
			(any || enx_chains_admit(&search->chains, callee));
}

/* The chains into the caller's own object are some of those into any other. */
static void add_tagged(struct search *search, uint64_t tag)
{
	struct enx_chains *chains = &search->chains;
	uint32_t own = chains->caller - chains->space->objects;
	bool any;

	chains->callee = (struct enx_callee){ NULL, ENX_MAP_NONE };
	any = enx_chains_follow(chains, tag);
	for (uint32_t i = 0; i < chains->space->count; i++)
		if (i != own)
			add_admitted(search, i, any);
	chains->callee.object = chains->caller;
	add_admitted(search, own, enx_chains_follow(chains, tag));
}

static struct search begin(const struct enx_targets *targets, uint32_t part)
{
	return (struct search){ { .space = &targets->space,
				  .caller = &targets->space.objects[part],
				  .visit = add_locals },
				targets,
				g_malloc0(enx_targets_size(targets)),
				false };
}

/* Takes from the set what the search has not found. */
static void narrow(uint8_t *set, struct search *search)
{
	for (size_t i = 0;
	     !search->lost && i < enx_targets_size(search->targets); i++)
		set[i] &= search->set[i];
	g_free(search->set);
}

/* The map gives a call through a table a callee that has no code. */
static bool is_by_table(const struct enx_map *map, const struct enx_site *site)
{
	const struct enx_function *callee =
		site->kind == ENX_SITE_DIRECT ?
			enx_map_function(map, site->callee) :
			NULL;
	const struct enx_row *row =
		callee ? enx_map_row(map, callee->offset) : NULL;

	return row && row->function != site->callee;
}

/* The constants that the pointer is one of. None if a caller can pass it. */
static const struct enx_argument *find_constants(const struct enx_map *map,
						 const struct enx_site *site,
						 uint32_t *count)
{
	const struct enx_argument *rows =
		enx_map_arguments(map, site->offset, ENX_RSP, count);

	for (uint32_t i = 0; i < *count; i++)
		if (rows[i].kind == ENX_ARGUMENT_FROM_CALLER)
			*count = 0;
	return rows;
}

char *enx_targets_key(const struct enx_map *map, const struct enx_site *site)
{
	const struct enx_pointer *pointer = enx_map_pointer(map, site);
	uint32_t constants;

	if (site->kind != ENX_SITE_INDIRECT && !is_by_table(map, site))
		return NULL;
	find_constants(map, site, &constants);
	if (site->kind != ENX_SITE_INDIRECT || constants ||
	    (pointer && pointer->values != ENX_MAP_NONE))
		return g_strdup_printf("%x", site->offset);
	return pointer ? g_strdup_printf("%" PRIx64 " %" PRIx64,
					 pointer->tags[ENX_TAG_SLOT],
					 pointer->tags[ENX_TAG_TYPE]) :
			 g_strdup("");
}

static void narrow_to_constants(uint8_t *set, struct search search,
				const struct enx_site *site)
{
	const struct enx_object *object = search.chains.caller;
	uint32_t count;
	const struct enx_argument *rows =
		find_constants(&object->map, site, &count);

	search.lost = !count;
	for (uint32_t i = 0; i < count; i++) {
		const struct enx_row *row = enx_map_row(
			&object->map,
			rows[i].value - object->map.header->code_start);
		const struct enx_function *function =
			row ? enx_map_function(&object->map, row->function) :
			      NULL;

		/* The walk follows no constant into another object. */
		search.lost |= function ? function->imports : rows[i].value;
		if (function)
			add_function(&search, (struct enx_callee){
						      object, row->function });
	}
	narrow(set, &search);
}

uint8_t *enx_targets_of(const struct enx_targets *targets, uint32_t part,
			const struct enx_site *site)
{
	const struct enx_object *object = &targets->space.objects[part];
	const struct enx_pointer *pointer = enx_map_pointer(&object->map, site);
	uint8_t *set = g_memdup2(targets->taken, enx_targets_size(targets));
	uint32_t values = site->kind == ENX_SITE_DIRECT ? site->callee :
			  pointer			? pointer->values :
							  ENX_MAP_NONE;
	struct search search = begin(targets, part);

	add_function(&search, (struct enx_callee){ object, values });
	narrow(set, &search);
	narrow_to_constants(set, begin(targets, part), site);
	for (int kind = 0; pointer && kind < ENX_TAG_KINDS; kind++) {
		search = begin(targets, part);
		search.chains.kind = kind;
		add_tagged(&search, pointer->tags[kind]);
		narrow(set, &search);
	}
	return set;
}
