/* SPDX-License-Identifier: MIT */
/*
 * What the process's code can reach: the link of its objects' graphs (see
 * core/link/linker.h), kept in step with the list of objects.
 */
#ifndef LIBENX_REACH_H
#define LIBENX_REACH_H

#include "core/link/linker.h"
#include "core/space/space.h"
#include "libenx/base/read-only.h"

struct enx_process_link {
	struct enx_link link; /* its `reach` is NULL if no check needs it */
	uint32_t first_late; /* of the link's parts */
	bool looks_up; /* code that can run imports dlsym */
};

/* Notes a name that dlsym is given before start-up. */
void enx_reach_note_early(uint32_t name);
/* These two follow the listing of objects. False if there is no memory. */
bool enx_reach_start(void);
/* `name` is one that dlsym was given, or 0. */
bool enx_reach_catch_up(struct enx_draft draft, uint32_t name);
/* Makes a draft's link ready to be moved into place, and of no use until then.
 */
void enx_reach_end_update(struct enx_draft draft);

const struct enx_process_link *enx_reach_of(struct enx_draft draft);
/* Whether the link would grow if dlsym were given this name. */
bool enx_reach_lacks(uint32_t name);
/* Whether the process can look up functions where the library cannot follow. */
bool enx_reach_misses_lookups(struct enx_draft draft);
/* The object's part in the link, or -1 if that does not account for it. */
int enx_reach_part(struct enx_draft draft, const struct enx_object *object);

#endif
