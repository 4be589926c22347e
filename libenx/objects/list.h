/* SPDX-License-Identifier: MIT */
/*
 * The list of loaded objects, kept in step with the loader's own. It owns the
 * struct enx_space that the walker reads.
 */
#ifndef LIBENX_LIST_H
#define LIBENX_LIST_H

#include "core/space/space.h"
#include "libenx/base/read-only.h"

struct enx_object_counts {
	uint32_t total;
	uint32_t mapless; /* with no map, or not listed */
	uint32_t stale; /* changed since the profile was learned */
	uint32_t unlisted; /* for want of room */
};

/*
 * Lists the objects that the process starts with. `hooks` is the space so far,
 * and `in_libc` is an address in libc's code.
 */
void enx_objects_start(const struct enx_space *hooks, uint64_t in_libc);

/* For these three, the caller holds the loader's lock. */
bool enx_objects_in_step(void);
/* Whether the loader has an object that the list does not. */
bool enx_objects_lack_one(void);
/* Fills in a new draft: drops what has gone, and adds what has come. */
void enx_objects_catch_up(struct enx_draft draft);

extern ENX_HIDDEN struct enx_space enx_objects_live_space;

static inline const struct enx_space *enx_objects_space(void)
{
	return &enx_objects_live_space;
}

/* Its pointers lead into the live tables, where the draft is going. */
static inline struct enx_space *enx_objects_space_of(struct enx_draft draft)
{
	return enx_draft_of(draft, enx_objects_live_space);
}

/* The object, as the IDs of <enx/exemptions.h> know it. */
struct enx_loaded enx_objects_name(const struct enx_object *object);

struct enx_object *enx_objects_of(struct enx_draft draft);
const struct enx_object_counts *enx_objects_count(struct enx_draft draft);

/* It includes free slots, whose size is 0. */
#define enx_for_each_object(object, draft)                                  \
	for (struct enx_object * (object) = enx_objects_of(draft),          \
				 *end = (object) +                          \
					enx_objects_space_of(draft)->count; \
	     (object) < end; (object)++)

#endif
