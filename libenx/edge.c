// SPDX-License-Identifier: MIT
#include "edge.h"

/* Tail jumps from one object into another, in a row, that are followed. */
#define MAX_HOPS 6
/* Names that one search may look up, which bounds it on a cyclic graph. */
#define MAX_LOOKUPS 65536

struct search {
	const struct enx_space *space;
	struct enx_callee callee;
	uint32_t lookups;
	bool deeper; /* a longer chain of jumps is still untried */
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

	if (!function)
		return index == ENX_MAP_ANY;
	if (function->flags & ENX_FUNCTION_OPEN)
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

bool enx_edge_search(const struct enx_space *space,
		     const struct enx_object *caller,
		     const struct enx_site *site, struct enx_callee callee)
{
	struct search search;
	bool import = site->kind == ENX_SITE_IMPORT;

	if (!import && site->kind != ENX_SITE_DIRECT)
		return false;

	/* Short chains first: they are the usual ones, and use least stack. */
	search = (struct search){ space, callee, 0, true };
	for (int hops = 0; hops <= MAX_HOPS && search.deeper; hops++) {
		search.deeper = false;
		if (import ? name_reaches(&search, caller, site->callee, hops) :
			     function_reaches(&search, caller, site->callee,
					      hops))
			return true;
	}
	return false;
}
