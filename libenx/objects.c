// SPDX-License-Identifier: MIT
#include "objects.h"

#include <sys/auxv.h>

#include "loaded.h"
#include "policy.h"
#include "reach.h"
#include "store.h"
#include "tables.h"

__thread uint32_t enx_looking_up;

/* How the table compares with the loader's lists. */
struct survey {
	uint8_t present[ENX_MAX_OBJECTS / 8];
	uint32_t next; /* where to look first, as slots are in load order */
	uint32_t listed, unlisted;
};

static void find_map(const struct link_map *loaded, struct enx_object *object)
{
	uint64_t vdso = getauxval(AT_SYSINFO_EHDR);

	if (vdso && (uint64_t)object->phdrs - vdso < ENX_PAGE) {
		enx_store_find_vdso(object, (const void *)vdso);
		return;
	}
	if (*loaded->l_name) {
		enx_store_find(object, loaded->l_name);
	} else if (!enx_store_find(object, "/proc/self/exe") &&
		   !enx_store_find(object,
				   (const char *)getauxval(AT_EXECFN))) {
		/* Started through the loader, which is then the executable. */
		enx_store_find(object, enx_tables.started_as);
	}
	enx_profile_meet(object);
}

static void count(uint32_t unlisted)
{
	struct enx_space *space = &enx_tables.space;
	uint32_t objects = unlisted, mapless = unlisted, stale = 0;
	bool late_mapless = unlisted;

	for (uint32_t i = 0; i < space->count; i++) {
		const struct enx_object *object = &enx_tables.objects[i];

		objects += !!object->size;
		stale += object->size && object->flags & ENX_OBJECT_STALE;
		if (!object->size || object->map.header)
			continue;
		mapless++;
		if (i < space->initial)
			space->initial_mapless = true;
		else
			late_mapless = true;
	}
	space->late_mapless = late_mapless;
	enx_tables.status.objects = objects;
	enx_tables.status.mapless = mapless;
	enx_tables.status.stale = stale;
}

static void insert_sorted(const struct enx_object *object)
{
	struct enx_object *slot = &enx_tables.objects[enx_tables.space.count++];

	for (; slot > enx_tables.objects && slot[-1].start > object->start;
	     slot--)
		*slot = slot[-1];
	*slot = *object;
	enx_tables.space.initial++;
}

void enx_objects_start(void)
{
	const struct r_debug *first = &enx_tables.namespaces->base;
	struct enx_loaded_cursor cursor = { 0 };
	struct enx_object object;
	uint32_t unlisted = 0;

	while (enx_loaded_next(&cursor)) {
		if (!enx_loaded_describe(cursor.map, &object))
			continue;
		if (enx_tables.space.count == ENX_MAX_OBJECTS) {
			unlisted++;
			continue;
		}
		if (cursor.map == first->r_map)
			object.flags |= ENX_OBJECT_ENTRY | ENX_OBJECT_PROGRAM;
		if (enx_object_holds(&object, first->r_brk))
			object.flags |= ENX_OBJECT_ENTRY;
		if (cursor.space != enx_tables.namespaces)
			object.flags |= ENX_OBJECT_APART;
		if (enx_object_holds(&object, (uint64_t)enx_objects_start))
			object.flags |= ENX_OBJECT_SELF;
		find_map(cursor.map, &object);
		insert_sorted(&object);
	}
	count(unlisted);
}

static bool mark_if_listed(struct survey *survey,
			   const struct enx_object *object)
{
	uint32_t total = enx_tables.space.count;

	for (uint32_t tried = 0; tried < total; tried++) {
		uint32_t i = survey->next++ % total;

		if (enx_loaded_same(&enx_tables.objects[i], object)) {
			survey->present[i / 8] |= 1 << i % 8;
			return true;
		}
	}
	return false;
}

static void take_survey(struct survey *survey)
{
	struct enx_loaded_cursor cursor = { 0 };
	struct enx_object object;

	*survey = (struct survey){ 0 };
	while (enx_loaded_next(&cursor)) {
		if (!enx_loaded_describe(cursor.map, &object))
			continue;
		if (mark_if_listed(survey, &object))
			survey->listed++;
		else
			survey->unlisted++;
	}
}

static void drop_unloaded(const struct survey *survey)
{
	const struct enx_space *space = &enx_tables.space;

	if (!enx_tables_open())
		return;
	for (uint32_t i = space->initial; i < space->count; i++)
		if (!(survey->present[i / 8] & 1 << i % 8))
			__atomic_store_n(&enx_tables.objects[i].size, 0,
					 __ATOMIC_SEQ_CST);
	enx_tables_close();
}

/* An object with a scope of its own binds to glibc's makecontext, not ours. */
static bool escapes_marking(const struct enx_object *object)
{
	return object->flags & ENX_OBJECT_APART && object->map.header &&
	       object->map.header->flags & ENX_MAP_MAKES_CONTEXTS;
}

/* Other threads read the table meanwhile: see late_holds() in space.c. */
static bool add_late(const struct enx_loaded_cursor *cursor,
		     struct enx_object *object)
{
	struct enx_space *space = &enx_tables.space;
	uint32_t i = space->initial, size = object->size;

	while (i < space->count && enx_tables.objects[i].size)
		i++;
	if (i == ENX_MAX_OBJECTS)
		return false;
	object->flags = ENX_OBJECT_LATE;
	if (cursor->space != enx_tables.namespaces ||
	    __atomic_load_n(&enx_hints.deep_binding, __ATOMIC_RELAXED))
		object->flags |= ENX_OBJECT_APART;
	find_map(cursor->map, object);
	if (!enx_tables_open())
		return false;
	space->unmarked_contexts |= escapes_marking(object);
	object->size = 0;
	enx_tables.objects[i] = *object;
	__atomic_store_n(&enx_tables.objects[i].size, size, __ATOMIC_RELEASE);
	if (i == space->count)
		__atomic_store_n(&space->count, i + 1, __ATOMIC_RELEASE);
	enx_tables_close();
	return true;
}

static void catch_up(void)
{
	struct enx_loaded_cursor cursor = { 0 };
	struct enx_object object;
	struct survey survey;
	uint32_t unlisted = 0;

	take_survey(&survey);
	drop_unloaded(&survey);
	while (enx_loaded_next(&cursor))
		if (enx_loaded_describe(cursor.map, &object) &&
		    !mark_if_listed(&survey, &object))
			unlisted += !add_late(&cursor, &object);
	if (enx_tables_open()) {
		count(unlisted);
		enx_reach_catch_up(enx_looking_up);
		enx_policy_hand_over();
		enx_tables_close();
		__atomic_store_n(&enx_hints.mapless, 0, __ATOMIC_RELAXED);
	}
}

/*
 * The update opens and ends in one function, so no valid stack returns to other
 * code while it is open. It takes nothing from its caller but the name that
 * dlsym was given.
 */
static __attribute__((noinline, used)) void update(void)
{
	uint64_t mask = enx_sys_block(UINT64_MAX);

	if (enx_tables.status.enrolled) {
		uint64_t request = ENX_REQUEST;

		__asm__ volatile("syscall\n\t"
				 ".globl enx_objects_updating\n\t"
				 ".hidden enx_objects_updating\n"
				 "enx_objects_updating:"
				 : "+a"(request)
				 : "D"(0L), "S"((long)ENX_OP_UPDATE)
				 : "rcx", "r11", "memory");
	}
	catch_up();
	if (enx_tables.status.enrolled)
		enx_request(ENX_OP_COMMIT, enx_tables.status.objects,
			    enx_tables.status.mapless);
	enx_sys_block(mask);
}

static __attribute__((noinline)) bool has_changed(void)
{
	struct survey survey;

	take_survey(&survey);
	if (survey.unlisted && enx_is_sandboxed())
		__atomic_store_n(&enx_hints.mapless, 1, __ATOMIC_RELAXED);
	return survey.unlisted || survey.listed != enx_tables.status.objects;
}

void enx_objects_sync(void)
{
	if (enx_tables.status.active &&
	    (has_changed() || enx_reach_lacks(enx_looking_up)) &&
	    !enx_is_sandboxed())
		update();
}
