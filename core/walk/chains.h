/* SPDX-License-Identifier: MIT */
/*
 * Where a pointer with a tag can lead. A tail jump leaves no frame, so that is
 * not only to the functions that its tag admits, but to the end of each chain
 * of jumps from them, through other pointers and into other objects.
 */
#ifndef CORE_CHAINS_H
#define CORE_CHAINS_H

#include <enx/tags.h>

#include "core/space/space.h"

/* One more, and the pointer can lead wherever any can. */
#define ENX_MAX_CHAIN_TAGS 24

struct enx_chains {
	const struct enx_space *space;
	const struct enx_object *caller;
	enum enx_tag_kind kind;
	bool all_taken; /* as the link may lack some addresses */
	/* What is sought. With ENX_MAP_NONE, each chain to that object is
	 * followed. */
	struct enx_callee callee;
	/* If set, is shown each function that a chain gets to by its name. */
	void (*visit)(struct enx_chains *chains, struct enx_callee function);

	/* Of the pointers that a chain can go through. */
	uint32_t tag_count;
	uint32_t pending; /* a bit for each that is yet to be followed */
	uint64_t tags[ENX_MAX_CHAIN_TAGS];
};

/*
 * A fast path, which needs little stack: whether the tags of an indirect call
 * admit the callee, at once or after one jump out of a function of the caller's
 * object.
 */
bool enx_chains_plainly_reach(const struct enx_object *caller,
			      const struct enx_site *site,
			      struct enx_callee callee);

/* True if a chain ends at the callee, or can end anywhere. */
bool enx_chains_follow(struct enx_chains *chains, uint64_t tag);
/* After that: whether one of its pointers leads straight to a function. */
bool enx_chains_admit(const struct enx_chains *chains,
		      struct enx_callee function);

#endif
