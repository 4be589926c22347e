// SPDX-License-Identifier: MIT
#include "reach.h"

#include <enx/store.h>

#include "libenx/base/sys.h"
#include "libenx/glibc/symbols.h"
#include "list.h"
#include "store.h"

#define MAX_EARLY_NAMES 64
#define MAX_MAPLESS_NAMES (1 << 15)
#define KNOWN_NAMES 128
#define LINK_WORDS (1 << 19)

static struct enx_process_link live ENX_TABLE;
static struct enx_part parts[ENX_MAX_MAPS] ENX_TABLE_LARGE;
static uint64_t
	reached[sizeof(struct enx_reach) / 8 + LINK_WORDS] ENX_TABLE_HUGE;
/* The names that objects without a map define. Each update lists them anew. */
static uint32_t mapless_names[MAX_MAPLESS_NAMES] ENX_TABLE_RARE;

static struct {
	uint32_t count; /* can pass the limit */
	uint32_t names[MAX_EARLY_NAMES];
} early ENX_FIXED;

void enx_reach_note_early(uint32_t name)
{
	if (early.count++ < MAX_EARLY_NAMES)
		early.names[early.count - 1] = name;
}

const struct enx_process_link *enx_reach_of(struct enx_draft draft)
{
	return enx_draft_of(draft, live);
}

static struct enx_link *link_of(struct enx_draft draft)
{
	return enx_draft_of(draft, live.link);
}

static void point_link(struct enx_link *link, struct enx_draft into)
{
	link->parts = enx_draft_of(into, parts[0]);
	link->reach = (struct enx_reach *)enx_draft_of(into, reached[0]);
}

/* The library's own references give the program no rights. */
static bool counts(const struct enx_object *object)
{
	return object->size && object->map.header &&
	       !(object->flags & ENX_OBJECT_SELF);
}

int enx_reach_part(struct enx_draft draft, const struct enx_object *object)
{
	return object->size && object->part <= link_of(draft)->linked ?
		       (int)object->part - 1 :
		       -1;
}

/* True if there is an object that is new, or has no map. */
static bool add_objects(struct enx_draft draft)
{
	bool any = false;

	enx_for_each_object(object, draft) {
		any |= object->size && !object->part &&
		       !(object->flags & ENX_OBJECT_SELF && object->map.header);
		if (!object->part && counts(object))
			object->part =
				enx_link_add(link_of(draft), &object->map) + 1;
	}
	return any;
}

static void lose_track_of_lookups(struct enx_draft draft)
{
	link_of(draft)->reach->unbounded |= ENX_REACH_ANY_FUNCTION;
}

/* For an object that imports dlsym. With its own scope, it bypasses ours. */
static void note_lookups(struct enx_draft draft,
			 const struct enx_object *object)
{
	*enx_draft_of(draft, live.looks_up) = true;
	if (object->flags & ENX_OBJECT_OWN_SCOPE)
		lose_track_of_lookups(draft);
}

static void add_mapless_name(struct enx_draft draft, uint32_t name)
{
	uint32_t *count = &enx_objects_space_of(draft)->mapless_name_count;

	if (*count < MAX_MAPLESS_NAMES)
		(*enx_draft_of(draft, mapless_names))[(*count)++] = name;
	else
		*count = ENX_EVERY_NAME;
}

/*
 * Its symbols stand in for its graph. It may call any of them through a
 * pointer, even one that it defines, as another object may define that first.
 */
static void follow_mapless(struct enx_draft draft, struct enx_round *round,
			   const struct enx_object *object)
{
	struct enx_symbols symbols;

	if (!enx_symbols_find(object, &symbols)) {
		enx_objects_space_of(draft)->mapless_name_count =
			ENX_EVERY_NAME;
		lose_track_of_lookups(draft);
		return;
	}
	for (uint32_t i = 1; i < symbols.count; i++) {
		const Elf64_Sym *symbol = &symbols.list[i];
		uint32_t name = enx_map_name(symbols.names + symbol->st_name);

		if (symbol->st_shndx)
			add_mapless_name(draft, name);
		if (object->flags & ENX_OBJECT_SELF)
			continue;
		enx_link_import(round, name);
		if (!symbol->st_shndx && (name == enx_map_name("dlsym") ||
					  name == enx_map_name("dlvsym")))
			note_lookups(draft, object);
	}
}

/* Tells each object which of its functions a pointer can lead to. */
static void annotate_objects(struct enx_draft draft)
{
	const struct enx_link *link = link_of(draft);

	enx_for_each_object(object, draft) {
		int part = enx_reach_part(draft, object);

		if (part < 0) {
			if (counts(object))
				lose_track_of_lookups(draft);
			continue;
		}
		if ((!enx_reach_of(draft)->looks_up ||
		     object->flags & ENX_OBJECT_OWN_SCOPE) &&
		    (enx_link_imports(link, part, enx_map_name("dlsym")) ||
		     enx_link_imports(link, part, enx_map_name("dlvsym"))))
			note_lookups(draft, object);
		if (object->taken)
			continue;
		object->taken =
			enx_draft_final(draft, enx_link_taken(link, part));
		if (!enx_objects_space()->is_learned)
			object->taken_decides = object->map.function_count;
	}
}

/*
 * Runs the linker from the program's entry, from `name` if that is not 0, and
 * with `mapless` from the symbols of the objects that have no map.
 */
static bool follow(struct enx_draft draft, uint32_t name, bool mapless)
{
	const struct enx_object *program = enx_objects_space()->program;
	struct enx_link *link = link_of(draft);
	size_t size = (enx_link_size(link) + 1) * sizeof(struct enx_step);
	struct enx_round round = { link, enx_sys_allocate(size), 0 };
	int part = program ? enx_link_find(link, &program->map) : -1;

	if (!round.steps)
		return false;
	if (part >= 0)
		enx_link_enter(&round, part, program->map.header->entry);
	if (name)
		enx_link_look_up(&round, name);
	enx_objects_space_of(draft)->mapless_name_count = 0;
	enx_for_each_object(object, draft)
		if (mapless && object->size && !object->map.header)
			follow_mapless(draft, &round, object);
	enx_link_run(&round);
	enx_sys(SYS_munmap, round.steps, size);
	return true;
}

/* This first link depends on the maps alone, so a store can keep it. */
static bool link_program(const struct enx_object *program)
{
	struct enx_link *link = &live.link;
	struct enx_digest key = enx_link_settle(link, &program->map);
	uint32_t words = link->reach->word_count;
	char name[ENX_STORE_NAME_SIZE];
	const char *store;

	/* The parts have changed places. */
	enx_for_each_object(object, ENX_LIVE)
		if (object->part)
			object->part = enx_link_find(link, &object->map) + 1;
	enx_store_name(name, key, ".link");
	for (int i = 0; (store = enx_store_to_read(i)); i++) {
		enx_store_read(store, name, link->reach, enx_reach_size(words));
		if (enx_link_restore(link, key, words))
			return true;
	}
	if (!follow(ENX_LIVE, 0, false))
		return false;
	enx_link_seal(link, key);
	enx_store_write(name, link->reach, enx_reach_size(words));
	return true;
}

bool enx_reach_start(void)
{
	const struct enx_object *program = enx_objects_space()->program;

	live.link = (struct enx_link){ .part_room = ENX_MAX_MAPS,
				       .word_room = LINK_WORDS };
	point_link(&live.link, ENX_LIVE);
	enx_objects_space_of(ENX_LIVE)->mapless_names = mapless_names;
	add_objects(ENX_LIVE);
	if ((program && !link_program(program)) ||
	    (enx_objects_count(ENX_LIVE)->mapless &&
	     !follow(ENX_LIVE, 0, true)))
		return false;
	live.first_late = live.link.part_count;
	if (early.count > MAX_EARLY_NAMES)
		lose_track_of_lookups(ENX_LIVE);
	for (uint32_t i = 0; i < early.count && i < MAX_EARLY_NAMES; i++)
		if (!follow(ENX_LIVE, early.names[i], true))
			return false;
	annotate_objects(ENX_LIVE);
	return true;
}

bool enx_reach_catch_up(struct enx_draft draft, uint32_t name)
{
	struct enx_link *link = link_of(draft);

	if (!link->reach)
		return true;
	point_link(link, draft);
	enx_draft_copy(draft, parts, link->part_count * sizeof(*parts));
	enx_draft_copy(draft, reached,
		       enx_reach_size(live.link.reach->word_count));
	if (!add_objects(draft) && !name &&
	    !enx_objects_space()->mapless_name_count)
		return true;
	if (!follow(draft, name, true))
		return false;
	annotate_objects(draft);
	return true;
}

void enx_reach_end_update(struct enx_draft draft)
{
	if (live.link.reach)
		point_link(link_of(draft), ENX_LIVE);
}

bool enx_reach_lacks(uint32_t name)
{
	/*
	 * The names that the link had when it had so many parts. A stray write
	 * here can only keep a function out of the link.
	 */
	static uint64_t complete[KNOWN_NAMES];
	uint64_t entry = (uint64_t)live.link.part_count << 32 | name;

	if (!name || !live.link.reach || complete[name % KNOWN_NAMES] == entry)
		return false;
	if (enx_link_lacks(&live.link, name))
		return true;
	complete[name % KNOWN_NAMES] = entry;
	return false;
}

bool enx_reach_misses_lookups(struct enx_draft draft)
{
	const struct enx_reach *reach = link_of(draft)->reach;

	return reach && reach->unbounded & ENX_REACH_ANY_FUNCTION;
}
