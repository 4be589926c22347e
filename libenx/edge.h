/* SPDX-License-Identifier: MIT */
/* Whether a call can have led to the frame below it. Freestanding. */
#ifndef LIBENX_EDGE_H
#define LIBENX_EDGE_H

#include "space.h"

/* A function of an object, or with no object a wrapper, known by its name. */
struct enx_callee {
	const struct enx_object *object;
	uint32_t id; /* a function's index or enx_map_name() */
};

bool enx_edge_search(const struct enx_space *space,
		     const struct enx_object *caller,
		     const struct enx_site *site, struct enx_callee callee);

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

static inline bool enx_edge_exists(const struct enx_space *space,
				   const struct enx_object *caller,
				   const struct enx_site *site,
				   struct enx_callee callee)
{
	if (site->kind == ENX_SITE_DIRECT && site->callee == callee.id &&
	    callee.object == caller)
		return true;
	if (site->kind == ENX_SITE_IMPORT &&
	    enx_callee_is_named(callee, site->callee))
		return true;
	return site->kind == ENX_SITE_INDIRECT ||
	       enx_edge_search(space, caller, site, callee);
}

#endif
