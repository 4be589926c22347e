// SPDX-License-Identifier: MIT
/*
 * The usual walk: mapped objects, plain frames, one stack. It can only pass a
 * stack. Whatever it does not pass is walked again by trace.c, which decides.
 */
#include "arguments.h"
#include "edge.h"
#include "root.h"
#include "trace.h"

/* Few frames need rbp, so where it was saved is only noted until one does. */
struct frame_pointer {
	uint64_t value;
	const struct enx_site
		*site; /* if set, this one's frame has the value */
	const struct enx_rule *rules;
	uint64_t cfa;
};

static inline bool fetch(struct enx_range stack, struct frame_pointer *bp)
{
	if (bp->site &&
	    !enx_stack_read(stack,
			    bp->cfa + bp->rules[bp->site->rule].rbp_offset,
			    &bp->value))
		return false;
	bp->site = NULL;
	return true;
}

static inline bool step_by_rule(struct enx_range stack,
				const struct enx_rule *rule, uint64_t *sp,
				struct frame_pointer *bp)
{
	uint64_t cfa;

	if (!fetch(stack, bp))
		return false;
	cfa = (rule->cfa_base == ENX_RSP ? *sp : bp->value) + rule->cfa_offset;
	if (cfa <= *sp)
		return false;
	*sp = cfa;
	return !rule->rbp_offset ||
	       enx_stack_read(stack, cfa + rule->rbp_offset, &bp->value);
}

static bool is_root(const struct enx_walk *walk,
		    const struct enx_object *object,
		    const struct enx_rule *rule, uint64_t sp)
{
	return rule->flags & ENX_RULE_THREAD ?
		       enx_root_is_thread(walk, sp) :
		       enx_root_is_entry(walk, object, rule, sp);
}

/* A stack tends to come back to the object that it has just left. */
static inline const struct enx_site *find_site(const struct enx_space *space,
					       const struct enx_object **object,
					       const struct enx_object **last,
					       uint64_t ip)
{
	const struct enx_object *next = *last;

	if (!*object || !enx_object_holds(*object, ip)) {
		if (!next || !enx_object_holds(next, ip)) {
			next = enx_space_find(space, ip);
			if (!next || !next->map.header)
				return NULL;
		}
		*last = *object;
		*object = next;
	}
	return enx_map_site(&(*object)->map, ip - (*object)->start);
}

static __attribute__((noinline)) bool plainly_valid(const struct enx_walk *walk)
{
	const struct enx_space *space = walk->space;
	uint64_t ip = walk->regs[ENX_RIP], sp = walk->regs[ENX_RSP];
	const struct enx_object *object = NULL, *last = NULL;
	const struct enx_site *site = find_site(space, &object, &last, ip);
	struct enx_callee below = { NULL, walk->wrapper };
	struct frame_pointer bp = { .value = walk->regs[ENX_RBP] };

	if (!site ||
	    (walk->wrapper ? !enx_edge_exists(walk, object, site, below) :
			     site->kind != ENX_SITE_SYSCALL))
		return false;
	for (uint32_t left = ENX_MAX_FRAMES; left; left--) {
		if (__builtin_expect(site->constrained, 0) &&
		    site->kind == ENX_SITE_INDIRECT &&
		    !enx_arguments_is_main(space, sp, below) &&
		    (!fetch(walk->stack, &bp) ||
		     !enx_arguments_lead_to(walk,
					    &(struct enx_place){ object, site,
								 sp, bp.value,
								 walk->stack },
					    below)))
			return false;
		if (__builtin_expect(site->words, 1)) {
			sp += site->words * 8UL;
			if (site->saves_rbp) {
				bp.site = site;
				bp.rules = object->map.rules;
				bp.cfa = sp;
			}
		} else {
			const struct enx_rule *rule =
				&object->map.rules[site->rule];

			if (!(rule->flags & ENX_RULE_PLAIN))
				return is_root(walk, object, rule, sp);
			if (!step_by_rule(walk->stack, rule, &sp, &bp))
				return false;
		}
		if (!enx_stack_read(walk->stack, sp - 8, &ip))
			return false;
		below = (struct enx_callee){ object, site->function };
		site = find_site(space, &object, &last, ip);
		if (!site || !enx_edge_exists(walk, object, site, below))
			return false;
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
