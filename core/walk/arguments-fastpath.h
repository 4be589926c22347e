/* SPDX-License-Identifier: MIT */
/*
 * The fast path of arguments.c, for the usual value: a constant that callers
 * have passed down through frames that are counted from rsp. These functions
 * can only accept a value. arguments.c decides on those that they do not.
 */
#ifndef CORE_ARGUMENTS_FASTPATH_H
#define CORE_ARGUMENTS_FASTPATH_H

#include "edge.h"
#include "stack-read.h"
#include "walk-state.h"

/* The callers that a value is followed through. */
#define ENX_MAX_LEVELS 32

static inline bool enx_row_is(const struct enx_object *object,
			      const struct enx_argument *row, uint64_t value)
{
	if (row->kind == ENX_ARGUMENT_NUMBER)
		return value == row->value;
	return row->kind == ENX_ARGUMENT_ADDRESS &&
	       value == object->bias + row->value;
}

/* A frame that a value has been followed to. */
struct enx_level {
	const struct enx_object *object;
	const struct enx_site *site;
	uint64_t sp;
};

static inline __attribute__((always_inline)) bool
enx_level_up(const struct enx_walk *walk, struct enx_level *at, bool far)
{
	uint64_t ip;

	at->sp += at->site->words * 8UL + 8;
	if (at->site->words == ENX_SITE_BY_RULE ||
	    !enx_stack_read(walk->stack, at->sp - 8, &ip))
		return false;
	if (!enx_object_holds(at->object, ip)) {
		if (!far)
			return false;
		at->object = enx_space_find(walk->space, ip);
		if (!at->object || !at->object->map.header ||
		    at->object->flags & ENX_OBJECT_SELF)
			return false;
	}
	at->site = enx_map_find_site(&at->object->map, ip - at->object->start);
	return at->site;
}

/* The end of the one jump by which the call's target gets to the callee. Or 0.
 */
uint32_t enx_arguments_find_jump(const struct enx_level *at,
				 struct enx_callee callee);

/*
 * For an ENX_ARGUMENT_FROM_CALLER row of the site at `at`. Unless `far`, it
 * gives up at another object, a jump or a change of the value, and is the
 * shorter for it.
 */
static inline __attribute__((always_inline)) bool
enx_constant_from_caller(const struct enx_walk *walk, struct enx_level at,
			 const struct enx_argument *inherited, uint64_t value,
			 bool far)
{
	const struct enx_object *object = at.object; /* that has the rows */
	uint32_t keep = UINT32_MAX, set = 0;
	bool exact = true;

	for (int left = ENX_MAX_LEVELS; left; left--) {
		struct enx_callee callee = { object, inherited->value };
		const struct enx_argument *row, *end, *next = NULL;
		bool listed = false;
		uint32_t offset;

		if ((!far &&
		     (inherited->keep != UINT32_MAX || inherited->set)) ||
		    (exact && !enx_level_up(walk, &at, far)))
			return false;
		exact = (far || at.site->kind == ENX_SITE_DIRECT) &&
			enx_edge_is_exact(at.object, at.site, callee);
		if (exact ? !at.site->constrained :
			    at.site->kind == ENX_SITE_INDIRECT)
			return true;
		if (exact) {
			object = at.object;
			offset = at.site->offset;
		} else {
			offset = !far ? 0 :
					enx_arguments_find_jump(
						&(struct enx_level){
							at.object, at.site, 0 },
						callee);
			if (!offset)
				return false;
		}
		if (far) {
			set |= inherited->set & keep;
			keep &= inherited->keep;
		}
		for (row = enx_map_arguments_from(&object->map, offset, &end);
		     row < end && row->offset == offset; row++) {
			if (row->reg != inherited->from)
				continue;
			listed = true;
			if (row->kind == ENX_ARGUMENT_FROM_CALLER)
				next = row;
			else if (row->kind == ENX_ARGUMENT_NUMBER ?
					 value == ((row->value & keep) | set) :
					 enx_row_is(object, row, value))
				return true;
		}
		if (!next)
			return !listed;
		inherited = next;
	}
	return false;
}

#endif
