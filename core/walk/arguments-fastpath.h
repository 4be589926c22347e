/* SPDX-License-Identifier: MIT */
/*
 * The fast path of arguments.c, for the usual value: a constant that callers in
 * the same object have passed down unchanged. These functions can only accept
 * a value. arguments.c decides on those that they do not.
 */
#ifndef CORE_ARGUMENTS_FASTPATH_H
#define CORE_ARGUMENTS_FASTPATH_H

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

/* For an ENX_ARGUMENT_FROM_CALLER row of the site at `sp`. */
static inline __attribute__((always_inline)) bool
enx_constant_from_caller(const struct enx_walk *walk,
			 const struct enx_object *object,
			 const struct enx_site *site, uint64_t sp,
			 const struct enx_argument *inherited, uint64_t value)
{
	const struct enx_range stack = walk->stack;

	for (int left = ENX_MAX_LEVELS; left; left--) {
		const struct enx_argument *row, *end, *next = NULL;
		bool listed = false;
		uint64_t ip;

		sp += site->words * 8UL + 8;
		if (site->words == ENX_SITE_BY_RULE ||
		    inherited->keep != UINT32_MAX || inherited->set ||
		    !enx_stack_read(stack, sp - 8, &ip) ||
		    !enx_object_holds(object, ip))
			return false;
		site = enx_map_find_site(&object->map, ip - object->start);
		if (!site || site->kind != ENX_SITE_DIRECT ||
		    site->callee != inherited->value)
			return site && site->kind == ENX_SITE_INDIRECT;
		if (!site->constrained)
			return true;
		for (row = enx_map_arguments_from(&object->map, site->offset,
						  &end);
		     row < end && row->offset == site->offset; row++) {
			if (row->reg != inherited->from)
				continue;
			if (enx_row_is(object, row, value))
				return true;
			listed = true;
			if (row->kind == ENX_ARGUMENT_FROM_CALLER)
				next = row;
		}
		if (!next)
			return !listed;
		inherited = next;
	}
	return false;
}

#endif
