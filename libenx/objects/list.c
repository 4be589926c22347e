// SPDX-License-Identifier: MIT
#include "list.h"

#include <sys/auxv.h>

#include "libenx/backend/backend.h"
#include "libenx/base/process.h"
#include "libenx/config/profile.h"
#include "libenx/glibc/loaded.h"
#include "libenx/glibc/loader-state.h"
#include "libenx/glibc/symbols.h"
#include "store.h"

struct enx_space enx_objects_live_space ENX_TABLE;
static struct enx_object objects[ENX_MAX_OBJECTS] ENX_TABLE_LARGE;
static struct enx_object_counts live_counts ENX_TABLE;
/* The loader's, when the list last had all its objects. Or 0. */
static uint64_t generation ENX_TABLE;

/* Which of the listed objects the loader still has, and how many others. */
struct survey {
	uint8_t present[ENX_MAX_OBJECTS / 8];
	uint32_t next; /* where to look first, as slots are in load order */
	uint32_t unlisted;
	struct enx_loaded_cursor before_unlisted; /* the first of those */
};

static void find_map(struct enx_draft draft, const struct link_map *loaded,
		     struct enx_object *object)
{
	uint64_t vdso = getauxval(AT_SYSINFO_EHDR);

	if (vdso && (uint64_t)object->phdrs - vdso < ENX_PAGE) {
		enx_store_find_vdso(draft, object, (const void *)vdso);
		return;
	}
	if (*loaded->l_name) {
		enx_store_find(draft, object, loaded->l_name);
	} else if (!enx_store_find(draft, object, "/proc/self/exe") &&
		   !enx_store_find(draft, object,
				   (const char *)getauxval(AT_EXECFN))) {
		/* Started through the loader, which is then the executable. */
		enx_store_find(draft, object, enx_process()->started_as);
	}
	enx_profile_meet(object, *loaded->l_name ? loaded->l_name :
						   enx_process()->program);
}

struct enx_loaded enx_objects_name(const struct enx_object *object)
{
	return (struct enx_loaded){
		.start = object->start,
		.size = object->size,
		.key = object->map.header ? object->map.header->content.low :
					    object->head,
	};
}

static void tell_backend(const struct enx_object *object)
{
	struct enx_loaded loaded = enx_objects_name(object);

	if (!enx_backend()->add_object)
		return;
	if (enx_symbols_relocate_text(object))
		loaded.flags = ENX_LOADED_RELOCATED;
	enx_backend()->add_object(&loaded);
}

/* An object with a scope of its own binds to glibc's makecontext, not ours. */
static bool escapes_marking(const struct enx_object *object)
{
	return object->flags & ENX_OBJECT_OWN_SCOPE &&
	       (!object->map.header ||
		object->map.header->flags & ENX_MAP_MAKES_CONTEXTS);
}

struct enx_object *enx_objects_of(struct enx_draft draft)
{
	return enx_draft_of(draft, objects[0]);
}

const struct enx_object_counts *enx_objects_count(struct enx_draft draft)
{
	return enx_draft_of(draft, live_counts);
}

static void count(struct enx_draft draft, uint32_t unlisted)
{
	struct enx_object_counts counts = { .total = unlisted,
					    .mapless = unlisted,
					    .unlisted = unlisted };
	bool unmarked = false;

	enx_for_each_object(object, draft) {
		if (!object->size)
			continue;
		counts.total++;
		counts.mapless += !object->map.header;
		counts.stale += !!(object->flags & ENX_OBJECT_STALE);
		unmarked |= escapes_marking(object);
	}
	enx_objects_space_of(draft)->unmarked_contexts = unmarked;
	*enx_draft_of(draft, live_counts) = counts;
	*enx_draft_of(draft, generation) =
		unlisted ? 0 : enx_loader_generation();
}

static void insert_sorted(struct enx_space *space,
			  const struct enx_object *object)
{
	struct enx_object *slot = &objects[space->count++];

	for (; slot > objects && slot[-1].start > object->start; slot--)
		*slot = slot[-1];
	*slot = *object;
	space->initial++;
}

static uint32_t initial_flags(const struct enx_loaded_cursor *cursor,
			      const struct enx_object *object)
{
	uint32_t flags = 0;

	if (enx_loaded_is_program(cursor))
		flags |= ENX_OBJECT_ENTRY | ENX_OBJECT_PROGRAM;
	if (enx_object_holds(object, enx_loaded_loader()))
		flags |= ENX_OBJECT_ENTRY;
	if (!enx_loaded_in_first_namespace(cursor))
		flags |= ENX_OBJECT_OWN_SCOPE;
	if (enx_object_holds(object, (uint64_t)enx_objects_start))
		flags |= ENX_OBJECT_SELF;
	return flags;
}

static void find_program_and_libc(struct enx_space *space, uint64_t in_libc)
{
	enx_for_each_object(object, ENX_LIVE) {
		if (!object->map.header || object->flags & ENX_OBJECT_SELF)
			continue;
		if (object->flags & ENX_OBJECT_PROGRAM)
			space->program = object;
		if (enx_object_holds(object, in_libc))
			space->libc = object;
	}
}

void enx_objects_start(const struct enx_space *hooks, uint64_t in_libc)
{
	struct enx_space *space = &enx_objects_live_space;
	struct enx_loaded_cursor cursor = { 0 };
	struct enx_object object;
	uint32_t unlisted = 0;

	*space = *hooks;
	space->objects = objects;
	space->identify = enx_loaded_identify;
	while (enx_loaded_next(&cursor)) {
		if (!enx_loaded_describe(cursor.map, &object))
			continue;
		if (space->count == ENX_MAX_OBJECTS) {
			unlisted++;
			continue;
		}
		object.flags = initial_flags(&cursor, &object);
		find_map(ENX_LIVE, cursor.map, &object);
		tell_backend(&object);
		insert_sorted(space, &object);
	}
	enx_for_each_object(listed, ENX_LIVE)
		enx_space_note(space, listed, listed - objects);
	count(ENX_LIVE, unlisted);
	find_program_and_libc(space, in_libc);
}

static bool mark_if_listed(struct survey *survey,
			   const struct enx_object *object)
{
	uint32_t total = enx_objects_space()->count;

	for (uint32_t left = total, i = survey->next; left; left--, i++) {
		if (i == total)
			i = 0;
		if (enx_loaded_same(&objects[i], object)) {
			survey->present[i / 8] |= 1 << i % 8;
			survey->next = i + 1;
			return true;
		}
	}
	return false;
}

/* Late objects mostly have their slots in the loader's order. */
static bool mark_if_next(struct survey *survey, const struct link_map *map)
{
	uint32_t total = enx_objects_space()->count, i = survey->next;

	if (i == total)
		i = 0;
	while (i + 1 < total && !objects[i].size)
		i++;
	if (!enx_loaded_plainly_is(map, &objects[i]))
		return false;
	survey->present[i / 8] |= 1 << i % 8;
	survey->next = i + 1;
	return true;
}

static void take_survey(struct survey *survey)
{
	struct enx_loaded_cursor cursor = { 0 };
	struct enx_object object;

	*survey = (struct survey){ 0 };
	while (enx_loaded_next(&cursor)) {
		survey->unlisted += !mark_if_next(survey, cursor.map) &&
				    enx_loaded_describe(cursor.map, &object) &&
				    !mark_if_listed(survey, &object);
		if (!survey->unlisted)
			survey->before_unlisted = cursor;
	}
}

bool enx_objects_in_step(void)
{
	return generation == enx_loader_generation();
}

bool enx_objects_lack_one(void)
{
	struct survey survey;

	if (enx_objects_in_step())
		return false;
	take_survey(&survey);
	return survey.unlisted;
}

static void drop_unloaded(struct enx_draft draft, const struct survey *survey)
{
	const struct enx_space *space = enx_objects_space_of(draft);

	for (uint32_t i = space->initial; i < space->count; i++)
		if (!(survey->present[i / 8] & 1 << i % 8))
			enx_objects_of(draft)[i].size = 0;
}

static bool add_late(struct enx_draft draft, const struct link_map *loaded,
		     struct enx_object *object)
{
	struct enx_space *space = enx_objects_space_of(draft);
	struct enx_object *slots = enx_objects_of(draft);
	uint32_t i = space->initial;

	while (i < space->count && slots[i].size)
		i++;
	if (i == ENX_MAX_OBJECTS)
		return false;
	object->flags = ENX_OBJECT_LATE;
	if (enx_loaded_has_own_scope(loaded))
		object->flags |= ENX_OBJECT_OWN_SCOPE;
	enx_loaded_note_build(object);
	find_map(draft, loaded, object);
	tell_backend(object);
	slots[i] = *object;
	enx_space_note(space, object, i);
	if (i == space->count)
		space->count++;
	return true;
}

void enx_objects_catch_up(struct enx_draft draft)
{
	struct enx_loaded_cursor cursor;
	struct enx_object object;
	struct survey survey;
	uint32_t unlisted = 0;

	enx_draft_copy(draft, objects,
		       enx_objects_space()->count * sizeof(*objects));
	enx_store_begin_update(draft);
	take_survey(&survey);
	drop_unloaded(draft, &survey);
	cursor = survey.before_unlisted;
	while (enx_loaded_next(&cursor))
		if (enx_loaded_describe(cursor.map, &object) &&
		    !mark_if_listed(&survey, &object))
			unlisted += !add_late(draft, cursor.map, &object);
	count(draft, unlisted);
}
