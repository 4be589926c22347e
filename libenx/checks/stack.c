// SPDX-License-Identifier: MIT
#include "stack.h"

#include <signal.h>

#include "libenx/backend/backend.h"
#include "libenx/base/hints.h"
#include "libenx/base/sys.h"
#include "libenx/config/learning.h"
#include "libenx/config/profile.h"
#include "libenx/config/settings.h"
#include "libenx/glibc/thread-stack.h"
#include "libenx/objects/list.h"

/* The kernel keeps at least this much below the first stack for it alone. */
#define MAIN_STACK_GAP (128UL << 20)
/* What lies above the first frame is mostly less than this. */
#define MAIN_STACK_ARGUMENTS (256UL << 10)

/* The system call would void a nonce, or trip a seccomp filter. */
static enum enx_readable probe(uint64_t address)
{
	if (enx_backend_can()->needs_nonces || enx_is_sandboxed())
		return ENX_UNPROBED;
	return enx_sys_can_read(address) ? ENX_READABLE : ENX_UNREADABLE;
}

/*
 * The kernel maps the trampoline in the last page of the address space, which
 * is free under ASLR. Only the module can tell what return address it stands
 * for.
 */
static bool is_return_probe(uint64_t address)
{
	if (address != (1UL << 47) - 2 * ENX_PAGE &&
	    address != (1UL << 56) - 2 * ENX_PAGE)
		return false;
	/* Without ASLR that page is the stack's. */
	if (address - enx_objects_space()->entry_sp < MAIN_STACK_ARGUMENTS)
		return false;
	return enx_is_sandboxed() ||
	       !enx_sys(SYS_msync, address, ENX_PAGE, MS_ASYNC);
}

/* Only a handler that is given its context can change it. */
static bool has_context_handler(const struct enx_object *object)
{
	for (int number = 1; number < NSIG; number++) {
		struct enx_action action = { 0 };

		enx_sys(SYS_rt_sigaction, number, NULL, &action, 8);
		if (action.flags & SA_SIGINFO &&
		    enx_object_holds(object, action.handler))
			return true;
	}
	return false;
}

static bool may_be_injected(const struct enx_walk *walk,
			    const struct enx_object *object)
{
	if (enx_backend_can()->sees_rerouting)
		return walk->rerouted;
	return enx_is_sandboxed() || has_context_handler(object);
}

struct enx_range enx_check_stack_extent(uint64_t sp)
{
	uint64_t entry = enx_objects_space()->entry_sp;
	uint64_t here = (uint64_t)__builtin_frame_address(0);
	struct enx_range stack;

	if (entry - sp < MAIN_STACK_GAP) {
		if (entry - here < MAIN_STACK_GAP && here <= sp)
			return (struct enx_range){ here, entry + 16 };
		if (probe(sp) == ENX_READABLE)
			return (struct enx_range){ sp & -ENX_PAGE, entry + 16 };
	}
	stack = enx_thread_stack();
	return sp - stack.start < stack.end - stack.start ?
		       stack :
		       (struct enx_range){ 0, 0 };
}

/* An end of an edge, as the profile can still know it. Or 0. */
static uint64_t end_of(const struct enx_object *object, uint64_t address,
		       uint32_t symbol)
{
	if (!(object->flags & ENX_OBJECT_STALE))
		return enx_site_of_place(object->map.header->content.low,
					 address);
	return symbol ? enx_site_of_symbol(object->name_hash, symbol) : 0;
}

static bool are_siblings(struct enx_label one, struct enx_label other)
{
	return (one.table && one.table == other.table) ||
	       (one.type && one.type == other.type);
}

static bool has_learned_sibling(uint64_t caller, const struct enx_edge *edge)
{
	const struct enx_object *object = edge->callee;

	for (uint32_t i = 0;
	     (edge->callee_label.table || edge->callee_label.type) &&
	     i < object->map.function_count;
	     i++) {
		struct enx_label label = enx_map_label(&object->map, i);
		const struct enx_function *function =
			enx_map_function(&object->map, i);
		uint64_t end =
			are_siblings(label, edge->callee_label) && function ?
				end_of(object,
				       object->map.header->code_start +
					       function->offset,
				       label.symbol) :
				0;

		if (end && enx_profile_has(enx_profile_named_key(caller, end)))
			return true;
	}
	return false;
}

/* A new build may move a call to another function, or add a like function. */
static __attribute__((noinline)) enum enx_learned
has_named_edge(const struct enx_object *object, const struct enx_edge *edge)
{
	uint64_t caller = end_of(object, edge->site, edge->caller_label.symbol);
	uint64_t callee =
		end_of(edge->callee, edge->function, edge->callee_label.symbol);

	if (!caller || !callee ||
	    !enx_profile_has(enx_profile_named_key(caller, 0)))
		return ENX_LEARNED_STALE;
	if (enx_profile_has(enx_profile_named_key(caller, callee)))
		return ENX_LEARNED;
	return has_learned_sibling(caller, edge) ? ENX_LEARNED_STALE :
						   ENX_UNLEARNED_BY_NAME;
}

static enum enx_learned has_edge(const struct enx_object *caller,
				 const struct enx_site *site,
				 struct enx_callee callee, bool above_signal)
{
	const uint32_t known = ENX_OBJECT_LEARNED | ENX_OBJECT_STALE;
	struct enx_edge edge;

	(void)above_signal;
	if (!enx_learn_describe(enx_objects_space(), caller, site, callee,
				&edge) ||
	    !(caller->flags & known) || !(edge.callee->flags & known))
		return ENX_LEARNED;
	if ((caller->flags | edge.callee->flags) & ENX_OBJECT_STALE)
		return has_named_edge(caller, &edge);
	return enx_profile_has(edge.key) ? ENX_LEARNED : ENX_UNLEARNED;
}

static enum enx_learned learn_edge(const struct enx_object *caller,
				   const struct enx_site *site,
				   struct enx_callee callee, bool above_signal)
{
	struct enx_edge edge;

	if (!above_signal && enx_learn_describe(enx_objects_space(), caller,
						site, callee, &edge))
		enx_learn_edge(caller, &edge);
	return ENX_LEARNED;
}

void enx_check_stack_hook(struct enx_space *space)
{
	space->own_stack = enx_check_stack_extent;
	space->readable = probe;
	space->may_be_injected = may_be_injected;
	if (!enx_backend_can()->needs_nonces)
		space->is_return_probe = is_return_probe;
	if (enx_is_learning())
		space->is_learned = learn_edge;
	else if (enx_profile() && enx_profile()->text.edges)
		space->is_learned = has_edge;
}

bool enx_check_stack_excuse(struct enx_walk *walk)
{
	const struct enx_settings *settings = enx_settings();
	bool switched = walk->likeness == ENX_LIKE_SWITCH;

	if (!walk->likeness || !(enx_is_learning() || settings->jit ||
				 (switched && settings->switches)))
		return false;
	if (switched)
		enx_learn_switch();
	else
		enx_learn_jit();
	walk->verdict |= ENX_VERDICT_UNROOTED;
	enx_walk_relax(walk, switched && !settings->jit ?
				     ENX_RELAXED(SWITCHED_STACK) :
				     ENX_RELAXED(JIT));
	return true;
}
