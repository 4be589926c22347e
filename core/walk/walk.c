// SPDX-License-Identifier: MIT
/*
 * The walker's fast path, for the usual stack: every object has a map, every
 * frame is found from rsp or rbp, and no signal frame lies in between. It can
 * only pass a stack. One that it does not pass is walked again by full-walk.c.
 */
#include "walk.h"

#include "arguments-fastpath.h"
#include "arguments.h"
#include "edge.h"
#include "full-walk.h"
#include "main-frames.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define INLINE static inline __attribute__((always_inline))
#define OUT_OF_LINE static __attribute__((noinline))

struct frame {
	const struct enx_object *object;
	const struct enx_site *site;
	uint64_t sp;
};

/*
 * Few frames need rbp, so the loop does not track it. This is the last frame
 * at which it was known; catch_up() brings it forward when a frame needs it.
 */
struct lag {
	uint64_t sp, bp;
};

/* The library's own frames have rules of their own, which full-walk.c knows. */
INLINE bool is_usual_object(const struct enx_space *space,
			    const struct enx_object *object, uint64_t ip)
{
	return !(object->flags & (ENX_OBJECT_SELF | ENX_OBJECT_LATE)) ||
	       (!(object->flags & ENX_OBJECT_SELF) &&
		enx_space_is_current(space, object, ip));
}

/*
 * `guess` is an object that cannot go away, or that this walk has met. `again`
 * is for a frame that it has passed already.
 */
INLINE bool arrive(const struct enx_space *space, struct frame *at,
		   const struct enx_object *guess, uint64_t ip, bool again)
{
	if (!LIKELY(guess && enx_object_holds(guess, ip))) {
		guess = enx_space_find(space, ip);
		if (!guess || !guess->map.header ||
		    (!again && !is_usual_object(space, guess, ip)))
			return false;
	}
	at->object = guess;
	at->site = enx_map_find_site(&guess->map, ip - guess->start);
	return at->site;
}

INLINE bool has_rule(const struct frame *at)
{
	return at->site->rule < at->object->map.rule_count;
}

INLINE const struct enx_rule *rule_of(const struct frame *at)
{
	return &at->object->map.rules[at->site->rule];
}

/* Goes over the frames below `sp` again. */
OUT_OF_LINE bool catch_up(const struct enx_walk *walk, struct lag *lag,
			  uint64_t sp)
{
	struct frame at = { walk->object, walk->site, 0 };
	uint64_t ip;

	while (lag->sp < sp) {
		if (lag->sp != walk->regs[ENX_RSP] &&
		    !(enx_stack_read(walk->stack, lag->sp - 8, &ip) &&
		      arrive(walk->space, &at, at.object, ip, true)))
			return false;
		if (!has_rule(&at) ||
		    !enx_step_plainly(walk->stack, rule_of(&at), &lag->sp,
				      &lag->bp))
			return false;
	}
	return lag->sp == sp;
}

/*
 * For a callee in the same object, and a pointer that is handed down. None is
 * followed above a frame that is not plain, such as a thread's root.
 */
INLINE bool is_plain_pointer(const struct enx_walk *walk,
			     const struct frame *at, uint32_t callee)
{
	const struct enx_map *map = &at->object->map;
	const struct enx_function *functions =
		enx_map_table(map, ENX_TABLE_FUNCTIONS);
	const struct enx_argument *end,
		*row = enx_map_arguments_from(map, at->site->offset, &end);

	return callee < map->function_count && row < end &&
	       row->offset == at->site->offset && row->reg == ENX_RSP &&
	       row->kind == ENX_ARGUMENT_FROM_CALLER &&
	       (enx_constant_from_caller(
			walk,
			(struct enx_level){ at->object, at->site, at->sp }, row,
			at->object->start + functions[callee].offset, false) ||
		(has_rule(at) && !(rule_of(at)->flags & ENX_RULE_PLAIN)));
}

/* It ends in a jump, to spare the stack. */
OUT_OF_LINE bool follow_pointer(const struct enx_walk *walk, struct lag *lag,
				struct enx_place *place,
				struct enx_callee below)
{
	if (!catch_up(walk, lag, place->sp))
		return false;
	place->bp = lag->bp;
	place->stack = walk->stack;
	return enx_arguments_lead_to(walk, place, below) == ENX_FITS;
}

INLINE bool has_called(const struct enx_walk *walk, struct lag *lag,
		       struct frame at, struct enx_callee below)
{
	struct enx_place place;

	if (!enx_edge_exists(walk, at.object, at.site, below))
		return false;
	if (at.site->kind != ENX_SITE_INDIRECT || !at.site->constrained ||
	    (below.object == at.object &&
	     is_plain_pointer(walk, &at, below.id)))
		return true;
	place.object = at.object;
	place.site = at.site;
	place.sp = at.sp;
	return has_rule(&at) && follow_pointer(walk, lag, &place, below);
}

INLINE bool is_usual_edge(const struct frame *at, uint64_t below)
{
	return LIKELY(at->site->usual) &&
	       (at->site->callee == (uint32_t)below ||
		LIKELY(at->site->callee == ENX_MAP_ANY &&
		       enx_is_plainly_taken(at->object, below)));
}

INLINE bool is_root(const struct enx_walk *walk, const struct frame *at)
{
	return rule_of(at)->flags & ENX_RULE_THREAD ?
		       enx_root_is_thread(walk, at->sp) :
		       enx_root_is_entry(walk, at->object, rule_of(at), at->sp);
}

INLINE bool returns_from_main(const struct enx_space *space, uint64_t ip,
			      struct enx_callee below)
{
	return ip == space->main_frames.ips[0] &&
	       below.id == space->main_frames.main.id &&
	       below.object == space->main_frames.main.object;
}

/* The program calls wrappers, and libc makes system calls. */
INLINE bool start(struct enx_walk *walk, struct lag *lag, struct frame *at)
{
	const struct enx_space *space = walk->space;

	at->sp = walk->regs[ENX_RSP];
	*lag = (struct lag){ at->sp, walk->regs[ENX_RBP] };
	if (!arrive(space, at, walk->wrapper ? space->program : space->libc,
		    walk->regs[ENX_RIP], false) ||
	    !has_rule(at))
		return false;
	walk->object = at->object;
	walk->site = at->site;
	/* Every step goes up by a word or more, so the end bounds the rest. */
	if (at->sp < walk->stack.start ||
	    walk->stack.end - at->sp >= 8UL * ENX_MAX_FRAMES)
		return false;
	if (!walk->wrapper)
		return at->site->kind == ENX_SITE_SYSCALL;
	return enx_edge_is_exact(at->object, at->site,
				 (struct enx_callee){ NULL, walk->wrapper }) ||
	       has_called(walk, lag, *at,
			  (struct enx_callee){ NULL, walk->wrapper });
}

INLINE bool plainly_valid(struct enx_walk *walk)
{
	const struct enx_range above = { 0, walk->stack.end };
	/* A stack tends to come back to the object that it has just left. */
	const struct enx_object *last =
		walk->wrapper ? walk->space->libc : walk->space->program;
	struct frame at;
	struct lag lag;

	if (!start(walk, &lag, &at))
		return false;
	for (;;) {
		struct enx_callee below = { at.object, 0 };
		uint64_t slot, offset, function;

		if (LIKELY(at.site->words != ENX_SITE_BY_RULE)) {
			slot = at.sp + at.site->words * 8UL;
		} else if (!has_rule(&at)) {
			return false;
		} else if (!(rule_of(&at)->flags & ENX_RULE_PLAIN)) {
			return is_root(walk, &at);
		} else if (rule_of(&at)->cfa_base == ENX_RSP &&
			   rule_of(&at)->cfa_offset >= 8) {
			slot = at.sp + rule_of(&at)->cfa_offset - 8;
		} else {
			if ((lag.sp != at.sp && !catch_up(walk, &lag, at.sp)) ||
			    !enx_step_plainly(walk->stack, rule_of(&at),
					      &lag.sp, &lag.bp))
				return false;
			slot = lag.sp - 8;
		}
		for (;; slot += at.site->words * 8UL + 8) {
			function = at.site->function;
			if (!LIKELY(enx_stack_read(above, slot, &offset)))
				return false;
			offset -= at.object->start;
			ENX_FORGET(offset);
			if (!LIKELY(offset <= at.object->size))
				break;
			at.site = enx_map_find_site(&at.object->map, offset);
			if (!at.site)
				return false;
			if (!LIKELY(is_usual_edge(&at, function)))
				break;
		}
		at.sp = slot + 8;
		below.id = function;
		if (offset > at.object->size) {
			uint64_t ip = at.object->start + offset;

			if (returns_from_main(walk->space, ip, below))
				return enx_main_frames_match(walk, at.sp);
			if (!arrive(walk->space, &at, last, ip, false))
				return false;
			last = below.object;
			if (at.site->kind == ENX_SITE_IMPORT &&
			    enx_is_plainly_named(last, function,
						 at.site->callee))
				continue;
		}
		if (!has_called(walk, &lag, at, below))
			return false;
	}
}

bool enx_walk(struct enx_walk *walk)
{
	enx_walk_reset(walk);
	return (!walk->visit && plainly_valid(walk)) || enx_full_walk(walk);
}
