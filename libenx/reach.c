// SPDX-License-Identifier: MIT
#include "reach.h"

#include <enx/store.h>

#include "loaded.h"
#include "store.h"
#include "symbols.h"
#include "tables.h"

#define for_each_object(object, tables)               \
	for (__auto_type(object) = (tables)->objects; \
	     (object) < (tables)->objects + (tables)->space.count; (object)++)

/* The library's own references give the program no rights. */
static bool counts(const struct enx_object *object)
{
	return object->size && object->map.header &&
	       !(object->flags & ENX_OBJECT_SELF);
}

int enx_reach_part(const struct enx_tables *tables,
		   const struct enx_object *object)
{
	int part = counts(object) ? enx_link_find(&tables->link, &object->map) :
				    -1;

	return part < (int)tables->link.linked ? part : -1;
}

static void add_objects(struct enx_tables *tables)
{
	for_each_object(object, tables)
		if (counts(object))
			enx_link_add(&tables->link, &object->map);
}

/* One with a scope of its own gets past our dlsym. */
static void note_lookups(struct enx_tables *tables,
			 const struct enx_object *object)
{
	tables->status.looks_up = true;
	if (object->flags & ENX_OBJECT_APART)
		tables->link.reach->unbounded |= ENX_REACH_ANY_FUNCTION;
}

static void add_mapless_name(struct enx_tables *tables, uint32_t name)
{
	uint32_t *count = &tables->space.mapless_name_count;

	if (*count < ENX_MAX_MAPLESS_NAMES)
		tables->mapless_names[(*count)++] = name;
	else
		*count = ENX_EVERY_NAME;
}

/*
 * Its symbols stand in for its graph. It may call any of them through a
 * pointer, even one that it defines, as another object may define that first.
 */
static void follow_mapless(struct enx_tables *tables, struct enx_round *round,
			   const struct enx_object *object)
{
	struct enx_symbols symbols;

	if (!enx_symbols_find(object, &symbols)) {
		tables->space.mapless_name_count = ENX_EVERY_NAME;
		tables->link.reach->unbounded |= ENX_REACH_ANY_FUNCTION;
		return;
	}
	for (uint32_t i = 1; i < symbols.count; i++) {
		const Elf64_Sym *symbol = &symbols.list[i];
		uint32_t name = enx_map_name(symbols.names + symbol->st_name);

		if (symbol->st_shndx)
			add_mapless_name(tables, name);
		if (object->flags & ENX_OBJECT_SELF)
			continue;
		enx_link_import(round, name);
		if (!symbol->st_shndx && (name == enx_map_name("dlsym") ||
					  name == enx_map_name("dlvsym")))
			note_lookups(tables, object);
	}
}

static void publish(struct enx_tables *tables)
{
	struct enx_link *link = &tables->link;

	for_each_object(object, tables) {
		int part = enx_reach_part(tables, object);

		if (part < 0) {
			if (counts(object))
				link->reach->unbounded |=
					ENX_REACH_ANY_FUNCTION;
			continue;
		}
		if (enx_link_imports(link, part, enx_map_name("dlsym")) ||
		    enx_link_imports(link, part, enx_map_name("dlvsym")))
			note_lookups(tables, object);
		object->taken =
			enx_tables_final(tables, enx_link_taken(link, part));
		if (!tables->space.is_learned)
			object->taken_decides = object->map.function_count;
	}
	tables->status.unbounded =
		link->reach->unbounded & ENX_REACH_ANY_FUNCTION;
}

/* Adds roots: `name` if it is not 0, and with `mapless` those objects' symbols.
 */
static bool follow(struct enx_tables *tables, uint32_t name, bool mapless)
{
	const struct enx_object *program = enx_reach_program(tables);
	struct enx_link *link = &tables->link;
	size_t size = (enx_link_size(link) + 1) * sizeof(struct enx_step);
	struct enx_round round = { link, enx_sys_allocate(size), 0 };
	int part = program ? enx_link_find(link, &program->map) : -1;

	if (!round.steps)
		return false;
	if (part >= 0)
		enx_link_enter(&round, part, program->map.header->entry);
	if (name)
		enx_link_look_up(&round, name);
	tables->space.mapless_name_count = 0;
	for_each_object(object, tables)
		if (mapless && object->size && !object->map.header)
			follow_mapless(tables, &round, object);
	enx_link_run(&round);
	enx_sys(SYS_munmap, round.steps, size);
	return true;
}

static bool restore(const char *store, const char *name, struct enx_digest key)
{
	uint32_t words = enx_tables.link.reach->word_count;

	enx_store_read(store, name, enx_tables.link.reach,
		       enx_reach_size(words));
	return enx_link_restore(&enx_tables.link, key, words);
}

const struct enx_object *enx_reach_program(const struct enx_tables *tables)
{
	for_each_object(object, tables)
		if (object->flags & ENX_OBJECT_PROGRAM && counts(object))
			return object;
	return NULL;
}

/* What a store keeps depends on the maps alone. */
static bool link_program(const struct enx_object *program)
{
	struct enx_digest key =
		enx_link_settle(&enx_tables.link, &program->map);
	char name[ENX_STORE_NAME_SIZE];

	enx_store_name(name, key, ".link");
	if ((enx_store_reads_system() &&
	     restore(enx_store_system, name, key)) ||
	    restore(enx_tables.settings.store, name, key))
		return true;
	if (!follow(&enx_tables, 0, false))
		return false;
	enx_link_seal(&enx_tables.link, key);
	enx_store_write(name, enx_tables.link.reach,
			enx_reach_size(enx_tables.link.reach->word_count));
	return true;
}

bool enx_reach_start(void)
{
	struct enx_tables *tables = &enx_tables;
	const struct enx_object *program = enx_reach_program(tables);

	if (!tables->uses_policy && tables->faults.skip_walk)
		return true;
	tables->link =
		(struct enx_link){ .parts = tables->parts,
				   .reach = (struct enx_reach *)tables->reach,
				   .part_room = ENX_MAX_MAPS,
				   .word_room = ENX_LINK_WORDS };
	add_objects(tables);
	if ((program && !link_program(program)) ||
	    (tables->status.mapless && !follow(tables, 0, true)))
		return false;
	tables->first_late = tables->link.part_count;
	if (tables->early_count > ENX_MAX_EARLY_NAMES)
		tables->link.reach->unbounded |= ENX_REACH_ANY_FUNCTION;
	for (uint32_t i = 0; i < tables->early_count && i < ENX_MAX_EARLY_NAMES;
	     i++)
		if (!follow(tables, tables->early_names[i], true))
			return false;
	publish(tables);
	return true;
}

bool enx_reach_catch_up(struct enx_tables *draft, uint32_t name)
{
	if (!draft->link.reach)
		return true;
	add_objects(draft);
	if (!follow(draft, name, true))
		return false;
	publish(draft);
	return true;
}

bool enx_reach_lacks(uint32_t name)
{
	return name && enx_tables.link.reach &&
	       enx_link_lacks(&enx_tables.link, name);
}

int enx_reach_call_type(uint32_t name)
{
	return enx_link_call_type(&enx_tables.link, name);
}

/* With no module to say, the loader's lists and a hint have to. */
static bool has_unlisted(const struct enx_walk *walk)
{
	if (walk->unlisted != ENX_UNLISTED_UNKNOWN)
		return walk->unlisted == ENX_UNLISTED_SOME;
	return enx_tables.unlisted ||
	       __atomic_load_n(&enx_hints.mapless, __ATOMIC_RELAXED) ||
	       enx_loaded_is_ahead();
}

uint32_t enx_reach_blind_spots(const struct enx_walk *walk)
{
	const struct enx_status *status = &enx_tables.status;
	uint32_t spots = has_unlisted(walk) ? ENX_RELAXED(UNLISTED_CODE) : 0;

	/* Under the program's own filter, the library follows no look-up. */
	if (status->unbounded || (walk->sandboxed && status->looks_up))
		spots |= ENX_RELAXED(UNSEEN_LOOKUPS);
	return spots;
}
