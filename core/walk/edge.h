/* SPDX-License-Identifier: MIT */
/* Whether a call can have led to the frame below it. */
#ifndef CORE_EDGE_H
#define CORE_EDGE_H

#include "chains.h"
#include "walk-state.h"

struct enx_ruling {
	enum enx_fault fault; /* why the call cannot have led there, or none */
	uint32_t relaxed; /* the relaxations without which there would be one */
	bool by_name; /* it is unlearned, even though a file has changed */
	bool switches; /* with a fault: the call's target switches stacks */
};

struct enx_ruling enx_edge_judge(const struct enx_walk *walk,
				 const struct enx_object *caller,
				 const struct enx_site *site,
				 struct enx_callee callee, bool above_signal);
/* The same for a call from an object without a map, whose target is unknown. */
struct enx_ruling enx_edge_judge_mapless(const struct enx_walk *walk,
					 const struct enx_object *caller,
					 struct enx_callee callee);

/*
 * The rest of enx_edge_exists(). It first tries what needs no search of all
 * objects: one jump by the call's target, or a pointer to a wrapper.
 */
bool enx_edge_exists_further(const struct enx_walk *walk,
			     const struct enx_object *caller,
			     const struct enx_site *site,
			     struct enx_callee callee);

/* As enx_callee_is_taken(), but false if a profile has a say too. */
static inline bool enx_is_plainly_taken(const struct enx_object *object,
					uint64_t function)
{
	return function < object->taken_decides &&
	       object->taken[function / 64] >> function % 64 & 1;
}

/* False for its other names, which take a search. */
static inline bool enx_is_plainly_named(const struct enx_object *object,
					uint64_t function, uint32_t name)
{
	return function < object->map.name_count &&
	       object->map.names[function] == name;
}

static inline bool enx_callee_is_named(struct enx_callee callee, uint32_t name)
{
	const struct enx_export *export;
	uint32_t probe = 0;

	if (!callee.object)
		return callee.id == name;
	if (enx_is_plainly_named(callee.object, callee.id, name) ||
	    !callee.object->map.header)
		return true;
	while ((export =
			enx_map_next_export(&callee.object->map, name, &probe)))
		if (export->function == callee.id)
			return true;
	return false;
}

/* Whether the callee is the call's very target, with no jump in between. */
static inline bool enx_edge_is_exact(const struct enx_object *caller,
				     const struct enx_site *site,
				     struct enx_callee callee)
{
	if (site->kind == ENX_SITE_DIRECT)
		return site->callee == callee.id && callee.object == caller;
	return site->kind == ENX_SITE_IMPORT &&
	       enx_callee_is_named(callee, site->callee);
}

/* Whether it jumps to the callee, within their object or through a pointer. */
static inline bool enx_function_jumps_to(const struct enx_object *object,
					 const struct enx_function *function,
					 struct enx_callee callee)
{
	return function && callee.object &&
	       ((function->flags & ENX_FUNCTION_OPEN &&
		 enx_is_plainly_taken(callee.object, callee.id)) ||
		(callee.object == object &&
		 enx_map_has_local(&object->map, function, callee.id)));
}

/* With no relaxation. */
static inline __attribute__((always_inline)) bool
enx_edge_exists(const struct enx_walk *walk, const struct enx_object *caller,
		const struct enx_site *site, struct enx_callee callee)
{
	if (site->kind == ENX_SITE_INDIRECT ?
		    callee.object &&
			    enx_is_plainly_taken(callee.object, callee.id) &&
			    (site->callee == ENX_MAP_ANY ||
			     enx_chains_plainly_reach(caller, site, callee)) :
		    enx_edge_is_exact(caller, site, callee) ||
			    (site->kind == ENX_SITE_DIRECT &&
			     enx_function_jumps_to(
				     caller,
				     enx_map_function(&caller->map,
						      site->callee),
				     callee)))
		return true;
	return enx_edge_exists_further(walk, caller, site, callee);
}

#endif
