/* SPDX-License-Identifier: MIT */
/* Where the first frames of a process and of a thread must stand. */
#ifndef CORE_ROOT_H
#define CORE_ROOT_H

#include "walk-state.h"

/* Entry code aligns the stack and pushes or pops a few words. */
#define ENX_ENTRY_SLACK 64
#define ENX_THREAD_SLACK 16

static inline bool enx_root_is_entry(const struct enx_walk *walk,
				     const struct enx_object *object,
				     const struct enx_rule *rule, uint64_t sp)
{
	uint64_t entry = walk->space->entry_sp;

	if (!(rule->flags & ENX_RULE_ENTRY) ||
	    !(object->flags & ENX_OBJECT_ENTRY) ||
	    (walk->root && walk->root != entry))
		return false;
	/* Entry code written in C takes argc for its return address. */
	if (!(rule->flags & ENX_RULE_UNKNOWN) && rule->cfa_base == ENX_RSP &&
	    sp + rule->cfa_offset == entry + 8)
		return true;
	return entry + 8 - sp <= ENX_ENTRY_SLACK;
}

static inline bool enx_root_is_thread(const struct enx_walk *walk, uint64_t sp)
{
	return !walk->root ||
	       (walk->root != walk->space->entry_sp &&
		walk->root + ENX_THREAD_SLACK - sp <= 2UL * ENX_THREAD_SLACK);
}

#endif
