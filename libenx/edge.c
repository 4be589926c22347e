// SPDX-License-Identifier: MIT
#include "edge.h"

#include "linker.h"

/* Tail jumps from one object into another, in a row, that are followed. */
#define MAX_HOPS 6
/* Names that one search may look up, which bounds it on a cyclic graph. */
#define MAX_LOOKUPS 65536

struct search {
	const struct enx_space *space;
	struct enx_callee callee;
	uint32_t lookups;
	bool deeper; /* a longer chain of jumps is still untried */
	bool open; /* some chain ends in an indirect jump */
};

static bool name_reaches(struct search *search, const struct enx_object *user,
			 uint32_t name, int hops);

static bool is_mapless(const struct enx_object *object)
{
	return object && !object->map.header;
}

static bool function_reaches(struct search *search,
			     const struct enx_object *object, uint32_t index,
			     int hops)
{
	const struct enx_map *map = &object->map;
	const struct enx_function *function = enx_map_function(map, index);
	const uint32_t *imports = enx_map_table(map, ENX_TABLE_TAILS);
	struct enx_callee callee = search->callee;

	search->open |= function ? function->flags & ENX_FUNCTION_OPEN :
				   index == ENX_MAP_ANY;
	if (!function)
		return false;
	if (function->flags & ENX_FUNCTION_WILD)
		return true;
	if (callee.object == object &&
	    (callee.id == index || enx_map_has_local(map, function, callee.id)))
		return true;
	if (!hops) {
		search->deeper |= function->imports;
		return false;
	}
	imports += function->first + function->locals;
	for (uint32_t i = 0; i < function->imports; i++)
		if (name_reaches(search, object, imports[i], hops - 1))
			return true;
	return false;
}

/* A signal or an IFUNC resolver can find a call on its way to the symbol. */
static bool in_transit(const struct enx_object *user, struct enx_callee callee)
{
	const struct enx_function *function =
		enx_map_function(&callee.object->map, callee.id);

	return function && (function->flags & ENX_FUNCTION_BINDER ||
			    (function->flags & ENX_FUNCTION_PLT &&
			     (callee.object == user ||
			      callee.object->flags & ENX_OBJECT_ENTRY)));
}

/*
 * Any definition of the name may be the one that the loader chose. No slot that
 * the process can write has a say.
 */
static bool name_reaches(struct search *search, const struct enx_object *user,
			 uint32_t name, int hops)
{
	const struct enx_space *space = search->space;
	struct enx_callee callee = search->callee;
	bool defined = false;

	if (!callee.object && callee.id == name)
		return true;
	/* Nothing says what an object without a map defines, or jumps to. */
	if (is_mapless(callee.object) || space->initial_mapless ||
	    (space->late_mapless && user->flags & ENX_OBJECT_LATE))
		return true;
	if (callee.object && in_transit(user, callee))
		return true;
	if (++search->lookups > MAX_LOOKUPS)
		return false;

	for (uint32_t i = 0; i < enx_space_count(space); i++) {
		const struct enx_object *object = &space->objects[i];
		const struct enx_export *export;
		uint32_t probe = 0;

		if (!object->size || is_mapless(object))
			continue;
		while ((export = enx_map_next_export(&object->map, name,
						     &probe))) {
			defined = true;
			/* A wrapper counts as the function that it wraps. */
			if (object->flags & ENX_OBJECT_SELF &&
			    callee.object != object)
				break;
			if (function_reaches(search, object, export->function,
					     hops))
				return true;
		}
	}
	return !defined && space->late_mapless;
}

/* Short chains first: they are the usual ones, and use least stack. */
static bool jumps_reach(struct search *search, const struct enx_object *caller,
			bool import, uint32_t target)
{
	search->deeper = true;
	for (int hops = 0; hops <= MAX_HOPS && search->deeper; hops++) {
		search->deeper = false;
		if (import ? name_reaches(search, caller, target, hops) :
			     function_reaches(search, caller, target, hops))
			return true;
	}
	return false;
}

static struct enx_callee past_relay(const struct enx_space *space,
				    struct enx_callee callee)
{
	if (callee.object && callee.object->flags & ENX_OBJECT_SELF)
		for (int i = 0; i < ENX_MAX_RELAYS && space->relays[i].name;
		     i++)
			if (space->relays[i].function == callee.id)
				return (struct enx_callee){
					NULL, space->relays[i].name
				};
	return callee;
}

static bool is_taken(const struct enx_space *space, struct enx_callee callee)
{
	if (callee.object)
		return enx_callee_is_taken(callee);
	return !space->call_type ||
	       space->call_type(callee.id) == ENX_INDIRECTLY_CALLABLE;
}

/* These are no function of the program's, or are on the way to one. */
static bool is_exempt(const struct enx_object *caller, struct enx_callee callee)
{
	const struct enx_function *function;

	if (caller->flags & ENX_OBJECT_SELF || !callee.object)
		return caller->flags & ENX_OBJECT_SELF;
	if (is_mapless(callee.object) || callee.object->flags & ENX_OBJECT_SELF)
		return true;
	function = enx_map_function(&callee.object->map, callee.id);
	return function &&
	       function->flags & (ENX_FUNCTION_PLT | ENX_FUNCTION_BINDER);
}

static bool stands_for(const struct enx_space *space, struct enx_callee callee,
		       uint32_t name)
{
	struct search search = { .space = space, .callee = callee };
	const struct enx_export *export;
	uint32_t probe = 0;

	if (!callee.object)
		return callee.id == name;
	while ((export =
			enx_map_next_export(&callee.object->map, name, &probe)))
		if (function_reaches(&search, callee.object, export->function,
				     0))
			return true;
	return false;
}

/* For a callee that no pointer can lead to. */
static __attribute__((noinline)) enum enx_fault
blame(const struct enx_space *space, struct enx_callee callee)
{
	enum enx_fault fault = ENX_FAULT_NOT_TAKEN;

	for (uint32_t i = 0; i < space->sensitive_count; i++) {
		if (!stands_for(space, callee, space->sensitive[i]))
			continue;
		if (space->call_type(space->sensitive[i]) != ENX_NOT_CALLABLE)
			return ENX_FAULT_DIRECT_ONLY;
		fault = ENX_FAULT_NOT_CALLABLE;
	}
	return fault;
}

bool enx_edge_jumps_by_name(const struct enx_object *caller,
			    const struct enx_site *site,
			    struct enx_callee callee)
{
	const struct enx_map *map = &caller->map;
	const uint32_t *imports = enx_map_table(map, ENX_TABLE_TAILS);
	const struct enx_function *target =
		site->kind == ENX_SITE_DIRECT ?
			enx_map_function(map, site->callee) :
			NULL;

	for (uint32_t i = 0; target && i < target->imports; i++)
		if (enx_callee_is_named(
			    callee,
			    imports[target->first + target->locals + i]))
			return true;
	return false;
}

enum enx_fault enx_edge_judge(const struct enx_walk *walk,
			      const struct enx_object *caller,
			      const struct enx_site *site,
			      struct enx_callee callee, bool by_profile)
{
	const struct enx_space *space = walk->space;
	struct search search = { .space = space,
				 .callee = past_relay(space, callee),
				 .open = site->kind == ENX_SITE_INDIRECT };

	if (site->kind <= ENX_SITE_IMPORT &&
	    jumps_reach(&search, caller, site->kind == ENX_SITE_IMPORT,
			site->callee))
		return ENX_FAULT_NONE;
	if (!search.open)
		return ENX_FAULT_WRONG_CALLEE;
	if (is_exempt(caller, search.callee))
		return ENX_FAULT_NONE;
	if (!is_taken(space, search.callee) && !space->initial_mapless &&
	    !space->late_mapless && !space->is_blind(walk))
		return blame(space, search.callee);
	return by_profile && space->is_learned &&
			       !space->is_learned(caller, site, search.callee) ?
		       ENX_FAULT_UNLEARNED :
		       ENX_FAULT_NONE;
}
