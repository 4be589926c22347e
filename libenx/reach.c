// SPDX-License-Identifier: MIT
#include "reach.h"

#include <enx/store.h>

#include "loaded.h"
#include "store.h"
#include "tables.h"

#define for_each_object(object)                                      \
	for (struct enx_object * (object) = enx_tables.objects;      \
	     (object) < enx_tables.objects + enx_tables.space.count; \
	     (object)++)

/* The library's own references give the program no rights. */
static bool counts(const struct enx_object *object)
{
	return object->size && object->map.header &&
	       !(object->flags & ENX_OBJECT_SELF);
}

int enx_reach_part(const struct enx_object *object)
{
	int part = counts(object) ?
			   enx_link_find(&enx_tables.link, &object->map) :
			   -1;

	return part < (int)enx_tables.link.linked ? part : -1;
}

static bool looks_up(const struct enx_object *object)
{
	int part = enx_reach_part(object);

	return part >= 0 && (enx_link_imports(&enx_tables.link, part,
					      enx_map_name("dlsym")) ||
			     enx_link_imports(&enx_tables.link, part,
					      enx_map_name("dlvsym")));
}

static void add_objects(void)
{
	for_each_object(object)
		if (counts(object))
			enx_link_add(&enx_tables.link, &object->map);
}

static void publish_taken(struct enx_object *object, int part)
{
	__atomic_store_n(&object->taken, enx_link_taken(&enx_tables.link, part),
			 __ATOMIC_RELEASE);
	if (!enx_tables.space.is_learned)
		__atomic_store_n(&object->taken_decides,
				 object->map.function_count, __ATOMIC_RELEASE);
}

static void publish(void)
{
	struct enx_reach *reach = enx_tables.link.reach;

	for_each_object(object) {
		int part = enx_reach_part(object);

		if (looks_up(object)) {
			enx_tables.status.looks_up = true;
			reach->unbounded |=
				!!(object->flags & ENX_OBJECT_APART);
		}
		if (part >= 0)
			publish_taken(object, part);
		else if (counts(object))
			enx_tables.status.unbounded = true;
	}
	enx_tables.status.unbounded |= reach->unbounded;
}

/* False if there is no memory, which leaves the new parts unaccounted for. */
static bool follow(const struct enx_object *program, uint32_t name)
{
	struct enx_link *link = &enx_tables.link;
	size_t size = enx_link_size(link) * sizeof(struct enx_step);
	struct enx_round round = { link, enx_sys_allocate(size), 0 };
	int part = program ? enx_link_find(link, &program->map) : -1;

	if (!round.steps)
		return false;
	if (part >= 0)
		enx_link_enter(&round, part, program->map.header->entry);
	if (name)
		enx_link_look_up(&round, name);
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

const struct enx_object *enx_reach_program(void)
{
	for_each_object(object)
		if (object->flags & ENX_OBJECT_PROGRAM && counts(object))
			return object;
	return NULL;
}

static void link_program(const struct enx_object *program)
{
	struct enx_digest key =
		enx_link_settle(&enx_tables.link, &program->map);
	char name[ENX_STORE_NAME_SIZE];

	enx_store_name(name, key, ".link");
	if ((enx_store_reads_system() &&
	     restore(enx_store_system, name, key)) ||
	    restore(enx_tables.settings.store, name, key))
		return;
	if (!follow(program, 0))
		return;
	enx_link_seal(&enx_tables.link, key);
	enx_store_write(name, enx_tables.link.reach,
			enx_reach_size(enx_tables.link.reach->word_count));
}

void enx_reach_start(void)
{
	const struct enx_object *program = enx_reach_program();

	if (!enx_tables.uses_policy && enx_tables.faults.skip_walk)
		return;
	enx_tables.link =
		(struct enx_link){ .parts = enx_tables.parts,
				   .reach =
					   (struct enx_reach *)enx_tables.reach,
				   .part_room = ENX_MAX_MAPS,
				   .word_room = ENX_LINK_WORDS };
	add_objects();
	if (program)
		link_program(program);
	else
		follow(NULL, 0);
	enx_tables.first_late = enx_tables.link.part_count;
	enx_tables.link.reach->unbounded |=
		enx_tables.early_count > ENX_MAX_EARLY_NAMES;
	for (uint32_t i = 0;
	     i < enx_tables.early_count && i < ENX_MAX_EARLY_NAMES; i++)
		enx_reach_catch_up(enx_tables.early_names[i]);
	publish();
}

void enx_reach_catch_up(uint32_t name)
{
	if (!enx_tables.link.reach)
		return;
	add_objects();
	/* The name's code would go unaccounted for. */
	if (!follow(enx_reach_program(), name))
		enx_tables.link.reach->unbounded = true;
	publish();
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

bool enx_reach_is_blind(const struct enx_walk *walk)
{
	if (enx_tables.status.unbounded)
		return true;
	/* Under its own filter, the library follows no lookup and no load. */
	if (walk->sandboxed &&
	    (enx_tables.status.looks_up ||
	     __atomic_load_n(&enx_hints.mapless, __ATOMIC_RELAXED)))
		return true;
	return enx_loaded_is_ahead();
}
