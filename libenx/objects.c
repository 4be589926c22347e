// SPDX-License-Identifier: MIT
#include "objects.h"

#include <sys/auxv.h>

#include "loaded.h"
#include "message.h"
#include "policy.h"
#include "reach.h"
#include "store.h"
#include "tables.h"

__thread struct enx_lookup enx_lookup;

/* How the table compares with the loader's lists. */
struct survey {
	uint8_t present[ENX_MAX_OBJECTS / 8];
	uint32_t next; /* where to look first, as slots are in load order */
	uint32_t listed, unlisted;
};

static void find_map(struct enx_tables *tables, const struct link_map *loaded,
		     struct enx_object *object)
{
	uint64_t vdso = getauxval(AT_SYSINFO_EHDR);

	if (vdso && (uint64_t)object->phdrs - vdso < ENX_PAGE) {
		enx_store_find_vdso(tables, object, (const void *)vdso);
		return;
	}
	if (*loaded->l_name) {
		enx_store_find(tables, object, loaded->l_name);
	} else if (!enx_store_find(tables, object, "/proc/self/exe") &&
		   !enx_store_find(tables, object,
				   (const char *)getauxval(AT_EXECFN))) {
		/* Started through the loader, which is then the executable. */
		enx_store_find(tables, object, enx_tables.started_as);
	}
	enx_profile_meet(object);
}

/* An object with a scope of its own binds to glibc's makecontext, not ours. */
static bool escapes_marking(const struct enx_object *object)
{
	return object->flags & ENX_OBJECT_APART &&
	       (!object->map.header ||
		object->map.header->flags & ENX_MAP_MAKES_CONTEXTS);
}

static void count(struct enx_tables *tables, uint32_t unlisted)
{
	struct enx_status *status = &tables->status;

	status->objects = status->mapless = unlisted;
	status->stale = 0;
	tables->space.unmarked_contexts = false;
	for (uint32_t i = 0; i < tables->space.count; i++) {
		const struct enx_object *object = &tables->objects[i];

		if (!object->size)
			continue;
		status->objects++;
		status->mapless += !object->map.header;
		status->stale += !!(object->flags & ENX_OBJECT_STALE);
		tables->space.unmarked_contexts |= escapes_marking(object);
	}
	tables->unlisted = unlisted;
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
		find_map(&enx_tables, cursor.map, &object);
		insert_sorted(&object);
	}
	count(&enx_tables, unlisted);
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

static void drop_unloaded(struct enx_tables *draft, const struct survey *survey)
{
	for (uint32_t i = draft->space.initial; i < draft->space.count; i++)
		if (!(survey->present[i / 8] & 1 << i % 8))
			draft->objects[i].size = 0;
}

static bool add_late(struct enx_tables *draft, const struct link_map *loaded,
		     struct enx_object *object)
{
	struct enx_space *space = &draft->space;
	uint32_t i = space->initial;

	while (i < space->count && draft->objects[i].size)
		i++;
	if (i == ENX_MAX_OBJECTS)
		return false;
	object->flags = ENX_OBJECT_LATE;
	if (enx_loaded_is_apart(loaded))
		object->flags |= ENX_OBJECT_APART;
	enx_loaded_note_build(object);
	find_map(draft, loaded, object);
	draft->objects[i] = *object;
	if (i == space->count)
		space->count++;
	return true;
}

/* All or nothing: on failure the tables stay, and the next update tries again.
 */
static bool catch_up(void)
{
	struct enx_tables *draft = enx_tables_draft();
	struct enx_loaded_cursor cursor = { 0 };
	struct enx_object object;
	struct survey survey;
	uint32_t unlisted = 0;

	if (!draft)
		return false;
	take_survey(&survey);
	drop_unloaded(draft, &survey);
	while (enx_loaded_next(&cursor))
		if (enx_loaded_describe(cursor.map, &object) &&
		    !mark_if_listed(&survey, &object))
			unlisted += !add_late(draft, cursor.map, &object);
	count(draft, unlisted);
	if (!enx_reach_catch_up(draft, enx_lookup.name) ||
	    !enx_policy_hand_over(draft)) {
		enx_tables_discard(draft);
		return false;
	}
	return enx_tables_publish(draft);
}

/* How the tables lag behind the loader. */
enum lag {
	IN_STEP,
	OUT_OF_STEP,
	LACKS_OBJECT
};

static __attribute__((noinline)) enum lag find_lag(void)
{
	struct survey survey;

	take_survey(&survey);
	if (survey.unlisted)
		return LACKS_OBJECT;
	return survey.listed != enx_tables.status.objects ||
			       enx_reach_lacks(enx_lookup.name) ?
		       OUT_OF_STEP :
		       IN_STEP;
}

bool enx_objects_commit(bool incomplete)
{
	return !enx_tables.status.enrolled ||
	       !enx_request(ENX_OP_COMMIT, enx_tables.status.objects,
			    enx_tables.status.mapless,
			    incomplete || enx_tables.unlisted);
}

/*
 * The update opens and ends in one function, so no valid stack returns to other
 * code while it is open. It takes nothing from its caller but the name that
 * dlsym was given.
 */
static __attribute__((noinline, used)) void update(void)
{
	uint64_t mask = enx_sys_block(UINT64_MAX), refusal = 0;
	enum lag lag;
	bool done, incomplete;

	if (enx_tables.status.enrolled) {
		refusal = ENX_REQUEST;
		__asm__ volatile("syscall\n\t"
				 ".globl enx_objects_updating\n\t"
				 ".hidden enx_objects_updating\n"
				 "enx_objects_updating:"
				 : "+a"(refusal)
				 : "D"(0L), "S"((long)ENX_OP_UPDATE)
				 : "rcx", "r11", "memory");
	}
	lag = find_lag();
	done = !refusal && (lag == IN_STEP || catch_up());
	/* Outside an update the library may write nothing. */
	if (!done && !refusal)
		enx_message("cannot update the tables of", enx_tables.program,
			    "there is no memory");
	incomplete = !done && lag == LACKS_OBJECT;
	/* Until it has taken this, the module shows the code as unlisted. */
	done &= !refusal && enx_objects_commit(incomplete);
	enx_lookup.failed = !done;
	__atomic_store_n(&enx_hints.mapless, incomplete, __ATOMIC_RELAXED);
	enx_sys_block(mask);
}

void enx_objects_sync(bool loaded)
{
	enum lag lag;

	if (!enx_tables.status.active)
		return;
	lag = find_lag();
	if (enx_is_sandboxed()) {
		if (lag == LACKS_OBJECT)
			__atomic_store_n(&enx_hints.mapless, 1,
					 __ATOMIC_RELAXED);
	} else if (lag || (loaded && enx_tables.extended)) {
		update();
	}
}
