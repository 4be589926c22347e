// SPDX-License-Identifier: MIT
/*
 * Follows each argument up the stack for as long as the maps are sure where it
 * came from. A value that turns out to be no constant passes.
 */
#include "arguments.h"

#include <asm/unistd.h>

#include "edge.h"
#include "arguments-fastpath.h"
#include "stack-read.h"

#define MAX_NAMES 3

struct trail {
	const struct enx_walk *walk;
	struct enx_place *at;
	/* What the register held: a number (n or m), a path (p) or `callee`
	 * (c). */
	char kind;
	uint32_t wrapper; /* that it was given to, or 0 */
	union {
		uint64_t value;
		struct enx_callee callee;
	};
	/* What is done to the value from here on. */
	uint32_t keep, set;
	/* The imports that were taken to lead straight to their callees. */
	uint32_t names[MAX_NAMES], name_count;
	bool too_long; /* it was given up after ENX_MAX_LEVELS */
	/* The object whose constant it has turned out to be, unchanged. */
	const struct enx_object *source;
};

static inline bool arrive(struct trail *trail, uint64_t ip)
{
	const struct enx_object *object = trail->at->object;

	if (!object || !enx_object_holds(object, ip))
		object = enx_space_find(trail->walk->space, ip);
	trail->at->object = object;
	trail->at->site =
		object && object->map.header ?
			enx_map_site(&object->map, ip - object->start) :
			NULL;
	return trail->at->site;
}

static bool go_up(struct trail *trail)
{
	const struct enx_walk *walk = trail->walk;
	uint64_t ip;

	/* A wrapper hands on its arguments as they are. */
	do {
		struct enx_place *at = trail->at;

		if (!enx_step_plainly(at->stack,
				      &at->object->map.rules[at->site->rule],
				      &at->sp, &at->bp) ||
		    !enx_stack_read(at->stack, at->sp - 8, &ip) ||
		    !arrive(trail, ip))
			return false;
	} while (ip == walk->space->gate_return);
	return true;
}

static bool note_name(struct trail *trail, uint32_t name)
{
	if (trail->name_count == MAX_NAMES)
		return false;
	trail->names[trail->name_count++] = name;
	return true;
}

/* The function that the site calls, if that is in `*object`. */
static const struct enx_function *find_target(struct trail *trail,
					      const struct enx_object **object)
{
	const struct enx_site *site = trail->at->site;
	const struct enx_export *export;
	uint32_t probe = 0;

	if (site->kind == ENX_SITE_DIRECT) {
		*object = trail->at->object;
		return enx_map_function(&(*object)->map, site->callee);
	}
	if (site->kind != ENX_SITE_IMPORT || !*object ||
	    !note_name(trail, site->callee))
		return NULL;
	export = enx_map_next_export(&(*object)->map, site->callee, &probe);
	return export ? enx_map_function(&(*object)->map, export->function) :
			NULL;
}

/* The jump by which the site's target gets to the callee, in `*object`. Or 0.
 */
static uint32_t find_jump(struct trail *trail, struct enx_callee callee,
			  const struct enx_object **object)
{
	const struct enx_function *target = find_target(trail, object);
	const struct enx_argument *row;
	uint32_t count;

	if (!target)
		return 0;
	for (row = enx_map_arguments(&(*object)->map, target->offset, ENX_RIP,
				     &count);
	     count--; row++) {
		if (row->kind == ENX_ARGUMENT_TAIL &&
		    *object == callee.object && row->value == callee.id)
			return row->set;
		if (row->kind == ENX_ARGUMENT_TAIL_IMPORT &&
		    enx_callee_is_named(callee, row->value))
			return note_name(trail, row->value) ? row->set : 0;
	}
	return 0;
}

/* A function that jumps to an import, or through a pointer, may become any. */
static bool points_to(const struct trail *trail,
		      const struct enx_object *object, uint64_t address)
{
	const struct enx_function *function =
		enx_map_table(&object->map, ENX_TABLE_FUNCTIONS);
	struct enx_callee callee = trail->callee;
	const struct enx_row *row;

	if (callee.object == object &&
	    callee.id < enx_map_count(&object->map, ENX_TABLE_FUNCTIONS) &&
	    object->start + function[callee.id].offset == address)
		return true;
	row = enx_object_holds(object, address) ?
		      enx_map_row(&object->map, address - object->start) :
		      NULL;
	function = row ? enx_map_function(&object->map, row->function) : NULL;
	if (!function)
		return address != 0;
	return function->imports ||
	       function->flags & (ENX_FUNCTION_OPEN | ENX_FUNCTION_WILD) ||
	       (callee.object == object &&
		(callee.id == row->function ||
		 enx_map_has_local(&object->map, function, callee.id)));
}

static bool fits(const struct trail *trail, const struct enx_object *object,
		 const struct enx_argument *row)
{
	bool number = row->kind == ENX_ARGUMENT_NUMBER;
	uint64_t address = number ? row->value : object->bias + row->value;

	if (trail->kind == 'n' || trail->kind == 'm')
		return !number || ((row->value & trail->keep) | trail->set) ==
					  (uint32_t)trail->value;
	if (trail->keep != UINT32_MAX || trail->set)
		return true;
	if (trail->kind == 'c')
		return points_to(trail, object, address);
	return trail->value == address ||
	       (number && trail->value == (uint64_t)(int32_t)row->value);
}

/* Gives the address of the site that cannot have passed the value, or 0. */
static uint64_t follow(struct trail *trail, int reg)
{
	struct enx_callee callee = { NULL, trail->wrapper };

	for (int level = 0; level < ENX_MAX_LEVELS; level++) {
		const struct enx_object *object = callee.object;
		const struct enx_site *site = trail->at->site;
		const struct enx_argument *row, *inherited = NULL;
		bool exact = (!callee.object && !callee.id) ||
			     enx_edge_is_exact(trail->at->object, site, callee);
		uint32_t offset, count;

		if (exact &&
		    (!site->constrained || (site->kind == ENX_SITE_IMPORT &&
					    !note_name(trail, site->callee))))
			return 0;
		if (exact)
			object = trail->at->object;
		offset = exact ? site->offset :
				 find_jump(trail, callee, &object);
		if (!offset)
			return 0;
		row = enx_map_arguments(&object->map, offset, reg, &count);
		if (!count)
			return 0;
		for (; count--; row++) {
			if (row->kind == ENX_ARGUMENT_FROM_CALLER) {
				inherited = row;
			} else if (fits(trail, object, row)) {
				if (enx_row_is(object, row, trail->value))
					trail->source = object;
				return 0;
			}
		}
		if (!inherited)
			return enx_space_is_current(trail->walk->space, object,
						    object->start + offset) ?
				       object->start + offset :
				       0;
		trail->set |= inherited->set & trail->keep;
		trail->keep &= inherited->keep;
		callee = (struct enx_callee){ object, inherited->value };
		reg = inherited->from;
		if (exact && !go_up(trail))
			return 0;
	}
	trail->too_long = true;
	return 0;
}

/* Another definition, such as a preload's, may change arguments on their way.
 */
static bool has_rival(const struct trail *trail, uint32_t name)
{
	const struct enx_space *space = trail->walk->space;
	uint32_t definitions = 0;

	for (uint32_t i = 0; i < enx_space_count(space); i++) {
		const struct enx_object *object = &space->objects[i];
		uint32_t probe = 0;

		if (!object->size || object->flags & ENX_OBJECT_SELF)
			continue;
		/* It is an auditor, which can bind any name anew. */
		if (object->flags & ENX_OBJECT_OWN_SCOPE &&
		    !(object->flags & ENX_OBJECT_LATE))
			return true;
		while (object->map.header &&
		       enx_map_next_export(&object->map, name, &probe)) {
			definitions++;
			/* A wrapper sees the arguments before any version does.
			 */
			if (trail->wrapper)
				break;
		}
	}
	return definitions > 1 || enx_space_is_mapless_name(space, name);
}

/* Sets `site` to the one that cannot have passed the value, if there is one. */
static enum enx_fit judge(struct trail *trail, int reg, uint64_t *site)
{
	*site = follow(trail, reg);
	if (!*site)
		return trail->too_long ? ENX_MAY_FIT : ENX_FITS;
	for (uint32_t i = 0; i < trail->name_count; i++)
		if (has_rival(trail, trail->names[i]))
			return ENX_MAY_FIT;
	return ENX_MISFITS;
}

enum enx_fit enx_arguments_lead_to(const struct enx_walk *walk,
				   struct enx_place *place,
				   struct enx_callee callee)
{
	struct trail trail = { walk, place, 'c', .callee = callee,
			       .keep = UINT32_MAX };
	uint64_t site;

	return judge(&trail, ENX_RSP, &site);
}

static inline __attribute__((always_inline)) bool
is_handed_down(const struct enx_walk *walk, const struct enx_argument *row,
	       bool far)
{
	return enx_constant_from_caller(
		walk,
		(struct enx_level){ walk->object, walk->site,
				    walk->regs[ENX_RSP] },
		row, walk->regs[row->reg % ENX_RIP], far);
}

static __attribute__((noinline)) bool
comes_from_afar(const struct enx_walk *walk, const struct enx_argument *row)
{
	return is_handed_down(walk, row, true);
}

/* What libc passes to a system call has mostly come from another object. */
static inline bool is_constant_from_caller(const struct enx_walk *walk,
					   const struct enx_argument *row)
{
	return (walk->wrapper && is_handed_down(walk, row, false)) ||
	       comes_from_afar(walk, row);
}

/* A bit for each register that has rows at the first site, and plainly fits
 * none. */
static inline uint32_t find_doubts(const struct enx_walk *walk)
{
	const struct enx_site *site = walk->site;
	const struct enx_argument *row, *end;
	uint32_t listed = 0, fitted = 0;

	if (walk->wrapper ? site->kind != ENX_SITE_IMPORT ||
				    site->callee != walk->wrapper :
			    site->kind != ENX_SITE_SYSCALL)
		return site->constrained || site->kind == ENX_SITE_DIRECT ?
			       UINT32_MAX :
			       0;
	if (!site->constrained)
		return 0;
	for (row = enx_map_arguments_from(&walk->object->map, site->offset,
					  &end);
	     row < end && row->offset == site->offset; row++) {
		uint32_t bit = 1U << row->reg % ENX_RIP;

		listed |= bit;
		if (row->kind == ENX_ARGUMENT_FROM_CALLER ?
			    is_constant_from_caller(walk, row) :
			    enx_row_is(walk->object, row,
				       walk->regs[row->reg % ENX_RIP]))
			fitted |= bit;
	}
	return listed & ~fitted;
}

/* `position` counts the arguments from 1. The call's number is 0. */
static bool follow_doubt(struct enx_walk *walk, int position, int reg,
			 char kind)
{
	struct enx_place place = { walk->object, walk->site,
				   walk->regs[ENX_RSP], walk->regs[ENX_RBP],
				   walk->stack };
	struct trail trail = { walk,
			       &place,
			       kind,
			       walk->wrapper,
			       .value = walk->regs[reg],
			       .keep = UINT32_MAX };
	uint64_t site;
	enum enx_fit fit = judge(&trail, reg, &site);

	if (fit == ENX_FITS)
		return true;
	walk->last_ip = site ?: walk->regs[ENX_RIP];
	walk->below_ip = 0;
	if (fit == ENX_MAY_FIT) {
		enx_walk_relax(walk, ENX_RELAXED(UNSURE_ARGUMENT));
		return true;
	}
	if (walk->space->is_allowed &&
	    walk->space->is_allowed(walk, ENX_FAULT_WRONG_ARGUMENT,
				    ENX_LIKE_NOTHING)) {
		enx_walk_relax(walk, ENX_RELAXED(ALLOWED_SITE));
		return true;
	}
	walk->fault = ENX_FAULT_WRONG_ARGUMENT;
	walk->argument = position;
	walk->likeness = ENX_LIKE_NOTHING;
	return false;
}

static __attribute__((noinline)) bool
follow_doubts(struct enx_walk *walk, const char *kinds, uint32_t doubts)
{
	if ((walk->site->kind == ENX_SITE_SYSCALL) == !!walk->wrapper)
		return true;
	/* A call that is restarted can come back under another number. */
	if (!walk->wrapper && doubts >> ENX_RAX & 1 &&
	    (uint32_t)walk->regs[ENX_RAX] != __NR_restart_syscall &&
	    !follow_doubt(walk, 0, ENX_RAX, 'n'))
		return false;
	for (int i = 0; kinds[i]; i++) {
		int reg = enx_argument_register(i, !walk->wrapper);

		if (kinds[i] != '-' && doubts >> reg & 1 &&
		    !follow_doubt(walk, i + 1, reg, kinds[i]))
			return false;
	}
	return true;
}

static __attribute__((noinline)) bool find_first_site(struct enx_walk *walk)
{
	struct enx_place place = { 0 };
	struct trail trail = { .walk = walk, .at = &place };

	arrive(&trail, walk->regs[ENX_RIP]);
	walk->object = place.object;
	walk->site = place.site;
	return place.site;
}

bool enx_arguments_check(struct enx_walk *walk, const char *kinds)
{
	uint32_t doubts;

	if ((!*kinds && walk->wrapper) ||
	    (!walk->site && !find_first_site(walk)))
		return true;
	doubts = find_doubts(walk);
	return !doubts || follow_doubts(walk, kinds, doubts);
}

bool enx_arguments_check_in_full(struct enx_walk *walk, const char *kinds)
{
	return !find_first_site(walk) || follow_doubts(walk, kinds, UINT32_MAX);
}

const struct enx_object *enx_arguments_source(struct enx_walk *walk, int index,
					      char kind)
{
	int reg = enx_argument_register(index, !walk->wrapper);
	struct enx_place place = { 0, 0, walk->regs[ENX_RSP],
				   walk->regs[ENX_RBP], walk->stack };
	struct trail trail = { walk,
			       &place,
			       kind,
			       walk->wrapper,
			       .value = kind == 'p' ? walk->regs[reg] :
						      (uint32_t)walk->regs[reg],
			       .keep = UINT32_MAX };

	if (arrive(&trail, walk->regs[ENX_RIP]))
		follow(&trail, reg);
	return trail.source;
}

bool enx_arguments_leave_libc(const struct enx_walk *walk,
			      struct enx_place *place, uint32_t *entry)
{
	struct trail trail = { .walk = walk, .at = place };

	*place = (struct enx_place){ 0, 0, walk->regs[ENX_RSP],
				     walk->regs[ENX_RBP], walk->stack };
	*entry = ENX_MAP_NONE;
	if (!arrive(&trail, walk->regs[ENX_RIP]))
		return false;
	while (!walk->wrapper && (place->object == walk->space->libc ||
				  (*entry != ENX_MAP_NONE &&
				   place->object->flags & ENX_OBJECT_SELF))) {
		if (place->object == walk->space->libc)
			*entry = place->site->function;
		if (!go_up(&trail))
			return false;
	}
	return true;
}
