/* SPDX-License-Identifier: MIT */
/* Whether a call can have led to the frame below it. Freestanding. */
#ifndef LIBENX_EDGE_H
#define LIBENX_EDGE_H

#include "walk.h"

/* Why the call cannot have led there, if it cannot. */
enum enx_fault enx_edge_judge(const struct enx_walk *walk,
			      const struct enx_object *caller,
			      const struct enx_site *site,
			      struct enx_callee callee, bool by_profile);

/* For a callee that has an object. */
static inline bool enx_callee_is_taken(struct enx_callee callee)
{
	const struct enx_object *object = callee.object;

	return !object->taken ||
	       (callee.id < enx_map_count(&object->map, ENX_TABLE_FUNCTIONS) &&
		object->taken[callee.id / 64] >> callee.id % 64 & 1);
}

static inline bool enx_callee_is_named(struct enx_callee callee, uint32_t name)
{
	const struct enx_export *export;
	uint32_t probe = 0;

	if (!callee.object)
		return callee.id == name;
	if (!callee.object->map.header)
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

static inline bool enx_edge_exists(const struct enx_walk *walk,
				   const struct enx_object *caller,
				   const struct enx_site *site,
				   struct enx_callee callee)
{
	if (enx_edge_is_exact(caller, site, callee))
		return true;
	if (site->kind == ENX_SITE_INDIRECT && callee.object &&
	    callee.object->taken && enx_callee_is_taken(callee) &&
	    !walk->space->is_learned)
		return true;
	return !enx_edge_judge(walk, caller, site, callee, true);
}

#endif
