// SPDX-License-Identifier: MIT
/*
 * The usual walk: mapped objects, plain frames, one stack. It can only pass a
 * stack. Whatever it does not pass is walked again by trace.c, which decides.
 */
#include "edge.h"
#include "root.h"
#include "trace.h"

static inline bool step(struct enx_range stack, const struct enx_rule *rule,
			uint64_t *ip, uint64_t *sp, uint64_t *bp)
{
	uint64_t cfa = (rule->cfa_base == ENX_RSP ? *sp : *bp) +
		       (int64_t)rule->cfa_offset;

	if (cfa <= *sp || !enx_stack_read(stack, cfa - 8, ip))
		return false;
	*sp = cfa;
	return !rule->rbp_offset ||
	       enx_stack_read(stack, cfa + (int64_t)rule->rbp_offset, bp);
}

static __attribute__((noinline)) bool plainly_valid(const struct enx_walk *walk)
{
	const struct enx_space *space = walk->space;
	const struct enx_range stack = walk->stack;
	uint64_t ip = walk->regs[ENX_RIP], sp = walk->regs[ENX_RSP];
	uint64_t bp = walk->regs[ENX_RBP];
	struct enx_callee below = { NULL, walk->wrapper };
	const struct enx_object *object = NULL;

	for (uint32_t depth = 0; depth < ENX_MAX_FRAMES; depth++) {
		const struct enx_site *site;
		const struct enx_rule *rule;

		if (!object || !enx_object_holds(object, ip)) {
			object = enx_space_find(space, ip);
			if (!object || !object->map.header)
				return false;
		}
		site = enx_map_site(&object->map, ip - object->start);
		if (!site)
			return false;
		if (!depth && !walk->wrapper ?
			    site->kind != ENX_SITE_SYSCALL :
			    !enx_edge_exists(space, object, site, below))
			return false;

		rule = &object->map.rules[site->rule];
		if (!(rule->flags & ENX_RULE_PLAIN))
			return rule->flags & ENX_RULE_THREAD ?
				       enx_root_is_thread(walk, sp) :
				       enx_root_is_entry(walk, object, rule,
							 sp);
		if (!step(stack, rule, &ip, &sp, &bp))
			return false;
		below = (struct enx_callee){ object, site->function };
	}
	return false;
}

bool enx_walk(struct enx_walk *walk)
{
	walk->fault = ENX_FAULT_NONE;
	walk->verdict = 0;
	walk->jit_like = false;
	return (!walk->visit && plainly_valid(walk)) || enx_trace(walk);
}
