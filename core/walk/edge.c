// SPDX-License-Identifier: MIT
#include "edge.h"

#include "core/link/linker.h"

/* Tail jumps from one object into another, in a row, that are followed. */
#define MAX_HOPS 6
/* Names that one search may look up, which bounds it on a cyclic graph. */
#define MAX_LOOKUPS 65536

struct search {
	const struct enx_space *space;
	struct enx_callee callee;
	uint32_t lookups;
	bool deeper; /* a longer chain of jumps is still untried */
	/* Some chain ends in an indirect jump, in a function with too many
	 * tails, in an object without a map, or in a name that none defines. */
	bool open, wild, mapless, undefined;
	bool switches; /* some chain loads the stack pointer */
	bool detours, detoured; /* hooks are followed; one has been */
	bool lenient; /* such a function reaches all that its object jumps to */
};

static bool name_reaches(struct search *search, const struct enx_object *user,
			 uint32_t name, int hops);

static bool is_mapless(const struct enx_object *object)
{
	return object && !object->map.header;
}

static bool has_flag(struct enx_callee callee, uint32_t flags)
{
	const struct enx_function *function =
		enx_map_function(&callee.object->map, callee.id);

	return function && function->flags & flags;
}

static bool names_reach(struct search *search, const struct enx_object *user,
			const uint32_t *names, uint32_t count, int hops)
{
	if (!hops) {
		search->deeper |= count;
		return false;
	}
	for (uint32_t i = 0; i < count; i++)
		if (name_reaches(search, user, names[i], hops - 1))
			return true;
	return false;
}

static bool object_jumps_to(struct search *search,
			    const struct enx_object *object, int hops)
{
	if (search->callee.object == object &&
	    has_flag(search->callee, ENX_FUNCTION_JUMPED_TO))
		return true;
	return names_reach(
		search, object, enx_map_table(&object->map, ENX_TABLE_IMPORTS),
		enx_map_count(&object->map, ENX_TABLE_IMPORTS), hops);
}

static bool function_reaches(struct search *search,
			     const struct enx_object *object, uint32_t index,
			     int hops);

static bool is_file(const struct enx_object *object, uint32_t file)
{
	return object->size && object->map.header &&
	       (uint32_t)object->map.header->content.low == file;
}

static bool hook_reaches(struct search *search, const struct enx_detour *detour,
			 int hops)
{
	search->detoured = true;
	search->deeper |= !hops;
	for (uint32_t i = 0; hops && i < enx_space_count(search->space); i++) {
		const struct enx_object *object = &search->space->objects[i];
		const struct enx_row *row =
			is_file(object, detour->hook_file) ?
				enx_map_row(&object->map,
					    detour->hook -
						    object->map.header
							    ->code_start) :
				NULL;

		if (row &&
		    function_reaches(search, object, row->function, hops - 1))
			return true;
	}
	return false;
}

/* For an import's name, or else for a function of an object. */
static __attribute__((noinline)) bool
detours_reach(struct search *search, uint32_t name,
	      const struct enx_object *object,
	      const struct enx_function *function, int hops)
{
	for (uint32_t i = 0; i < search->space->detour_count; i++) {
		const struct enx_detour *detour = &search->space->detours[i];

		if (detour->name != name ||
		    (function &&
		     (!is_file(object, detour->target_file) ||
		      detour->target != object->map.header->code_start +
						function->offset)))
			continue;
		if (++search->lookups <= MAX_LOOKUPS &&
		    hook_reaches(search, detour, hops))
			return true;
	}
	return false;
}

static bool function_reaches(struct search *search,
			     const struct enx_object *object, uint32_t index,
			     int hops)
{
	const struct enx_map *map = &object->map;
	const struct enx_function *function = enx_map_function(map, index);
	const uint32_t *imports = enx_map_table(map, ENX_TABLE_TAILS);
	struct enx_callee callee = search->callee;

	search->open |= function ? function->flags & ENX_FUNCTION_OPEN :
				   index == ENX_MAP_ANY;
	if (!function)
		return false;
	if (callee.object == object &&
	    (callee.id == index || enx_map_has_local(map, function, callee.id)))
		return true;
	search->switches |= function->flags & ENX_FUNCTION_SWITCHES;
	if (search->detours && detours_reach(search, 0, object, function, hops))
		return true;
	if (function->flags & ENX_FUNCTION_WILD) {
		search->wild = true;
		return search->lenient && object_jumps_to(search, object, hops);
	}
	return names_reach(search, object,
			   imports + function->first + function->locals,
			   function->imports, hops);
}

/* A signal or an IFUNC resolver can find a call on its way to the symbol. */
static bool in_transit(const struct enx_object *user, struct enx_callee callee)
{
	const struct enx_function *function =
		enx_map_function(&callee.object->map, callee.id);

	return function && (function->flags & ENX_FUNCTION_BINDER ||
			    (function->flags & ENX_FUNCTION_PLT &&
			     (callee.object == user ||
			      callee.object->flags & ENX_OBJECT_ENTRY)));
}

/*
 * Any definition of the name may be the one that the loader chose. No slot that
 * the process can write has a say.
 */
static bool name_reaches(struct search *search, const struct enx_object *user,
			 uint32_t name, int hops)
{
	const struct enx_space *space = search->space;
	struct enx_callee callee = search->callee;
	bool defined = false;

	if (!callee.object && callee.id == name)
		return true;
	if (callee.object && in_transit(user, callee))
		return true;
	if (++search->lookups > MAX_LOOKUPS)
		return false;
	if (search->detours && detours_reach(search, name, NULL, NULL, hops))
		return true;

	for (uint32_t i = 0; i < enx_space_count(space); i++) {
		const struct enx_object *object = &space->objects[i];
		const struct enx_export *export;
		uint32_t probe = 0;

		if (!object->size || is_mapless(object))
			continue;
		while ((export = enx_map_next_export(&object->map, name,
						     &probe))) {
			defined = true;
			/* A wrapper counts as the function that it wraps. */
			if (object->flags & ENX_OBJECT_SELF &&
			    callee.object != object)
				break;
			if (function_reaches(search, object, export->function,
					     hops))
				return true;
		}
	}
	search->mapless |= enx_space_is_mapless_name(space, name);
	search->undefined |= !defined;
	return false;
}

/* Short chains first: they are the usual ones, and use least stack. */
static bool jumps_reach(struct search *search, const struct enx_object *caller,
			bool import, uint32_t target)
{
	search->deeper = true;
	for (int hops = 0; hops <= MAX_HOPS && search->deeper; hops++) {
		search->deeper = false;
		if (import ? name_reaches(search, caller, target, hops) :
			     function_reaches(search, caller, target, hops))
			return true;
	}
	return false;
}

static struct enx_callee past_relay(const struct enx_space *space,
				    struct enx_callee callee)
{
	if (callee.object && callee.object->flags & ENX_OBJECT_SELF)
		for (int i = 0; i < ENX_MAX_RELAYS && space->relays[i].name;
		     i++)
			if (space->relays[i].function == callee.id)
				return (struct enx_callee){
					NULL, space->relays[i].name
				};
	return callee;
}

static bool is_taken(const struct enx_space *space, struct enx_callee callee)
{
	if (callee.object)
		return !(callee.object->flags & ENX_OBJECT_SELF) &&
		       enx_callee_is_taken(callee);
	return !space->call_type ||
	       space->call_type(callee.id) == ENX_INDIRECTLY_CALLABLE;
}

static bool is_findable(struct enx_callee callee)
{
	return !callee.object || has_flag(callee, ENX_FUNCTION_FINDABLE);
}

static bool stands_for(const struct enx_space *space, struct enx_callee callee,
		       uint32_t name)
{
	struct search search = { .space = space, .callee = callee };
	const struct enx_export *export;
	uint32_t probe = 0;

	if (!callee.object)
		return callee.id == name;
	while ((export =
			enx_map_next_export(&callee.object->map, name, &probe)))
		if (function_reaches(&search, callee.object, export->function,
				     0))
			return true;
	return false;
}

/* Others have pointers to the library's exports, and the loader to two more. */
static bool is_way_into_library(const struct enx_space *space,
				struct enx_callee callee)
{
	const struct enx_map *map = &callee.object->map;
	const struct enx_function *function = enx_map_function(map, callee.id);
	const struct enx_export *exports =
		enx_map_table(map, ENX_TABLE_EXPORTS);

	for (uint32_t i = 0; i < enx_map_count(map, ENX_TABLE_EXPORTS); i++)
		if (exports[i].name &&
		    stands_for(space, callee, exports[i].name))
			return true;
	return function &&
	       (function->flags & ENX_FUNCTION_RESOLVER ||
		callee.object->start + function->offset == space->constructor);
}

/* The library has pointers to its own functions, and to those that it wraps. */
static bool is_library_pointer(const struct enx_space *space,
			       const struct enx_object *library,
			       struct enx_callee callee)
{
	static const char wrapped[][12] = { "dlsym", "dlvsym", "dlclose",
					    "makecontext", "mlockall" };
	struct search search = { .space = space, .callee = callee };

	if (callee.object == library)
		return true;
	for (size_t i = 0; i < sizeof(wrapped) / sizeof(*wrapped); i++)
		if (jumps_reach(&search, library, true,
				enx_map_name(wrapped[i])))
			return true;
	for (int i = 0; i < ENX_MAX_RELAYS && space->relays[i].name; i++)
		if (jumps_reach(&search, library, true, space->relays[i].name))
			return true;
	return false;
}

/*
 * The link and the profile do not list these. A frame in an object without a
 * map has been counted as a relaxation already.
 */
static __attribute__((noinline)) bool
is_outside_link(const struct enx_space *space, const struct enx_object *caller,
		struct enx_callee callee)
{
	if (caller->flags & ENX_OBJECT_SELF &&
	    is_library_pointer(space, caller, callee))
		return true;
	if (!callee.object)
		return false;
	if (is_mapless(callee.object))
		return true;
	if (callee.object->flags & ENX_OBJECT_SELF)
		return is_way_into_library(space, callee);
	return has_flag(callee, ENX_FUNCTION_PLT | ENX_FUNCTION_BINDER);
}

/* For a callee that no pointer can lead to. */
static __attribute__((noinline)) enum enx_fault
blame(const struct enx_space *space, struct enx_callee callee)
{
	enum enx_fault fault = ENX_FAULT_NOT_TAKEN;

	for (uint32_t i = 0; i < space->sensitive_count; i++) {
		if (!stands_for(space, callee, space->sensitive[i]))
			continue;
		if (space->call_type(space->sensitive[i]) != ENX_NOT_CALLABLE)
			return ENX_FAULT_DIRECT_ONLY;
		fault = ENX_FAULT_NOT_CALLABLE;
	}
	return fault;
}

static struct enx_ruling by_relaxation(uint32_t set)
{
	return (struct enx_ruling){ .relaxed = set };
}

/* For a callee that is in the link. */
static struct enx_ruling judge_target(const struct enx_walk *walk,
				      struct enx_callee callee)
{
	const struct enx_space *space = walk->space;
	uint32_t blind;

	if (is_taken(space, callee))
		return by_relaxation(0);
	if (!callee.object && enx_space_is_mapless_name(space, callee.id))
		return by_relaxation(ENX_RELAXED(NO_MAP));
	blind = is_findable(callee) ? space->blind_spots(walk) : 0;
	if (blind)
		return by_relaxation(blind);
	return (struct enx_ruling){ .fault = blame(space, callee) };
}

struct enx_ruling enx_edge_judge_mapless(const struct enx_walk *walk,
					 const struct enx_object *caller,
					 struct enx_callee callee)
{
	callee = past_relay(walk->space, callee);
	if (caller->flags & ENX_OBJECT_SELF ||
	    is_outside_link(walk->space, caller, callee) ||
	    (caller->flags & ENX_OBJECT_UNLISTED && is_findable(callee)))
		return by_relaxation(0);
	return judge_target(walk, callee);
}

/* A chain that is lost ends at what any pointer can lead to. */
static __attribute__((noinline)) bool
is_among_values(const struct enx_space *space, const struct enx_object *caller,
		uint32_t values, struct enx_callee callee)
{
	struct search search = { .space = space,
				 .callee = callee,
				 .detours = space->detour_count };

	return jumps_reach(&search, caller, false, values) || search.open ||
	       search.wild || search.mapless || search.undefined;
}

static bool has_mapless(const struct enx_space *space)
{
	for (uint32_t i = 0; i < enx_space_count(space); i++)
		if (space->objects[i].size && is_mapless(&space->objects[i]))
			return true;
	return false;
}

static __attribute__((noinline)) struct enx_ruling
judge_tag(const struct enx_walk *walk, const struct enx_object *caller,
	  enum enx_tag_kind kind, uint64_t tag, struct enx_callee callee)
{
	struct enx_chains chains;
	uint32_t blind;

	chains.space = walk->space;
	chains.caller = caller;
	chains.kind = kind;
	chains.all_taken = false;
	chains.callee = callee;
	chains.visit = NULL;
	if (walk->ignored & ENX_FAULT_BIT(ENX_FAULT_WRONG_TYPE) ||
	    enx_chains_follow(&chains, tag))
		return by_relaxation(0);
	if (has_mapless(walk->space))
		return by_relaxation(ENX_RELAXED(NO_MAP));
	blind = walk->space->blind_spots(walk);
	chains.all_taken = true;
	if (blind & ENX_RELAXED(UNLISTED_CODE) ||
	    (blind && enx_chains_follow(&chains, tag)))
		return by_relaxation(blind);
	return (struct enx_ruling){ .fault = ENX_FAULT_WRONG_TYPE };
}

/* Narrows the ruling by what the map knows of the site's pointer. */
static void narrow(const struct enx_walk *walk, const struct enx_object *caller,
		   const struct enx_pointer *pointer, struct enx_callee callee,
		   struct enx_ruling *ruling)
{
	if (pointer->values != ENX_MAP_NONE &&
	    !is_among_values(walk->space, caller, pointer->values, callee))
		ruling->fault = ENX_FAULT_WRONG_POINTER;
	for (int kind = 0; kind < ENX_TAG_KINDS; kind++) {
		struct enx_ruling more;

		if (ruling->fault || !callee.object || !pointer->tags[kind])
			continue;
		more = judge_tag(walk, caller, kind, pointer->tags[kind],
				 callee);
		ruling->fault = more.fault;
		ruling->relaxed |= more.relaxed;
	}
}

static struct enx_ruling judge_pointer(const struct enx_walk *walk,
				       const struct enx_object *caller,
				       const struct enx_site *site,
				       struct enx_callee callee,
				       bool above_signal)
{
	const struct enx_pointer *pointer = enx_map_pointer(&caller->map, site);
	const struct enx_space *space = walk->space;
	struct enx_ruling ruling;

	if (is_outside_link(space, caller, callee))
		return by_relaxation(0);
	ruling = judge_target(walk, callee);
	if (!ruling.fault && pointer && !(caller->flags & ENX_OBJECT_SELF))
		narrow(walk, caller, pointer, callee, &ruling);
	if (ruling.fault || !space->is_learned)
		return ruling;
	switch (space->is_learned(caller, site, callee, above_signal)) {
	case ENX_LEARNED:
		break;
	case ENX_LEARNED_STALE:
		ruling.relaxed |= ENX_RELAXED(STALE_PROFILE);
		break;
	case ENX_UNLEARNED_BY_NAME:
		ruling.by_name = true;
		__attribute__((fallthrough));
	case ENX_UNLEARNED:
		if (above_signal)
			ruling.relaxed |= ENX_RELAXED(EDGE_ABOVE_SIGNAL);
		else
			ruling.fault = ENX_FAULT_UNLEARNED;
	}
	return ruling;
}

/* A hook may end in a jump through its pointer to the function that it hooks.
 */
static bool is_hooked(const struct enx_object *caller,
		      const struct enx_site *site, const struct search *failed,
		      bool pointer)
{
	struct search search = { .space = failed->space,
				 .callee = failed->callee,
				 .detours = true };

	return search.space->detour_count &&
	       (jumps_reach(&search, caller, site->kind == ENX_SITE_IMPORT,
			    site->callee) ||
		(search.detoured && search.open && pointer));
}

/* Gives the relaxations under which a chain that was lost may lead there. */
static __attribute__((noinline)) uint32_t
excuse(const struct enx_walk *walk, const struct enx_object *caller,
       const struct enx_site *site, struct search *search)
{
	struct enx_callee callee = search->callee;
	bool pointer = is_outside_link(walk->space, caller, callee) ||
		       !judge_target(walk, callee).fault;
	bool by_name = search->lookups;

	if (is_hooked(caller, site, search, pointer))
		return ENX_RELAXED(HOOKED_CALL);
	search->lenient = true;
	search->lookups = 0;
	if (search->wild &&
	    (pointer ||
	     jumps_reach(search, caller, site->kind == ENX_SITE_IMPORT,
			 site->callee)))
		return ENX_RELAXED(MANY_TAILS);
	if (search->mapless && pointer)
		return ENX_RELAXED(NO_MAP);
	/* Nothing says what an unlisted object defines. */
	if (by_name && callee.object &&
	    callee.object->flags & ENX_OBJECT_UNLISTED)
		return ENX_RELAXED(UNLISTED_CODE);
	return search->undefined && pointer ?
		       walk->space->blind_spots(walk) &
			       ENX_RELAXED(UNLISTED_CODE) :
		       0;
}

static __attribute__((noinline)) struct enx_ruling
judge_by_name(const struct enx_walk *walk, const struct enx_object *caller,
	      const struct enx_site *site, struct enx_callee callee,
	      bool above_signal)
{
	struct search search = { .space = walk->space, .callee = callee };
	struct enx_ruling ruling = { .fault = ENX_FAULT_WRONG_CALLEE };
	uint32_t relaxed;

	if (jumps_reach(&search, caller, site->kind == ENX_SITE_IMPORT,
			site->callee))
		return by_relaxation(0);
	if (search.open)
		ruling = judge_pointer(walk, caller, site, search.callee,
				       above_signal);
	if (!ruling.fault)
		return ruling;
	ruling.switches = search.switches;
	relaxed = excuse(walk, caller, site, &search);
	return relaxed ? by_relaxation(relaxed) : ruling;
}

struct enx_ruling enx_edge_judge(const struct enx_walk *walk,
				 const struct enx_object *caller,
				 const struct enx_site *site,
				 struct enx_callee callee, bool above_signal)
{
	callee = past_relay(walk->space, callee);
	if (site->kind == ENX_SITE_INDIRECT)
		return judge_pointer(walk, caller, site, callee, above_signal);
	if (site->kind <= ENX_SITE_IMPORT)
		return judge_by_name(walk, caller, site, callee, above_signal);
	return (struct enx_ruling){ .fault = ENX_FAULT_WRONG_CALLEE };
}

/* The function's index, or ENX_MAP_NONE. */
static inline uint32_t find_export(const struct enx_object *object,
				   uint32_t name)
{
	uint32_t probe = 0;
	const struct enx_export *export =
		object ? enx_map_next_export(&object->map, name, &probe) : NULL;

	return export ? export->function : ENX_MAP_NONE;
}

static inline bool is_one_jump_from(const struct enx_object *object,
				    uint32_t index, struct enx_callee callee)
{
	const struct enx_function *function =
		enx_map_function(&object->map, index);
	const uint32_t *tails = enx_map_table(&object->map, ENX_TABLE_TAILS);

	if (enx_function_jumps_to(object, function, callee))
		return true;
	for (uint32_t i = 0; function && i < function->imports; i++)
		if (enx_callee_is_named(
			    callee,
			    tails[function->first + function->locals + i]))
			return true;
	return false;
}

/* An import is looked for in the callee's object, and then in the caller's. */
static __attribute__((noinline)) bool is_near(const struct enx_space *space,
					      const struct enx_object *caller,
					      const struct enx_site *site,
					      struct enx_callee callee)
{
	const struct enx_object *home = caller;
	uint32_t target = site->callee;

	if (site->kind == ENX_SITE_INDIRECT)
		return !callee.object && target == ENX_MAP_ANY && space->libc &&
		       enx_is_plainly_taken(
			       space->libc,
			       find_export(space->libc, callee.id));
	if (site->kind == ENX_SITE_IMPORT) {
		target = find_export(callee.object, site->callee);
		if (target == ENX_MAP_NONE)
			target = find_export(caller, site->callee);
		else
			home = callee.object;
	}
	return site->kind <= ENX_SITE_IMPORT &&
	       is_one_jump_from(home, target, callee);
}

bool enx_edge_exists_further(const struct enx_walk *walk,
			     const struct enx_object *caller,
			     const struct enx_site *site,
			     struct enx_callee callee)
{
	struct enx_ruling ruling;

	if (is_near(walk->space, caller, site, callee))
		return true;
	ruling = enx_edge_judge(walk, caller, site, callee, false);
	return !ruling.fault && !ruling.relaxed;
}
