// SPDX-License-Identifier: MIT
/*
 * The complete walk. It follows every register, crosses signal frames and
 * objects that have no map, and says why a stack fails.
 */
#include "full-walk.h"

#include <enx/gate-frame.h>

#include "arguments.h"
#include "edge.h"
#include "root.h"
#include "stack-read.h"
#include "switching.h"
#include "core/unwind/unwind.h"

#define PAGE 4096UL
#define LOWEST_CODE 0x10000UL
#define HIGHEST_CODE (1UL << 47)
/* How far above its first frame a context's mark can be: the arguments. */
#define MARK_REACH (4096UL * 8)
/* The general registers in a ucontext_t. */
#define UCONTEXT_GREGS 40

/* An unwinder installs a landing through a helper, memcpy and its binder. */
#define LANDING_DEPTH 4

/* How a frame was reached, which says what its address must be. */
enum arrival {
	BY_RETURN,
	BY_SYSCALL,
	BY_INTERRUPT,
	BY_LANDING /* as by return, from a callee that is gone */
};

struct cursor {
	struct enx_walk *walk;
	uint64_t regs[ENX_REGISTERS];
	struct enx_range stack;
	struct enx_callee below;
	/* What __morestack has called: the rest of the function above it. */
	struct enx_callee continued;
	struct enx_switching switching;
	/* Where to look for the frame that catches an exception, if anywhere.
	 */
	struct {
		struct enx_range stack;
		uint64_t ip, bp; /* as the unwinder's frame has them */
		bool misled; /* a frame was found by a register, and not rsp */
	} landing;
	/* The first edge that the profile lacks. */
	uint64_t unlearned_ip, unlearned_below;
	/* A profile holds only what training can have seen on this stack. */
	bool past_signal, met_stale;
	bool unlearned_by_name; /* no changed file excuses that edge */
	bool met_own_scope; /* a frame so far has ENX_OBJECT_OWN_SCOPE */
	uint16_t sidesteps;
	uint8_t near_signal; /* frames left in which a landing may be met */
	uint8_t arrival;
	bool bounded; /* else `stack` is only the page last found readable */
	bool own_stack;
	bool below_gate, below_inferred, below_signal;
	bool continues, finished;
};

/* Stands for any object that is not in the tables. */
static const struct enx_object unlisted = { .flags = ENX_OBJECT_UNLISTED };

static bool finish(struct cursor *at)
{
	at->finished = true;
	return true;
}

static bool is_allowed(const struct cursor *at, enum enx_fault fault,
		       enum enx_likeness likeness)
{
	const struct enx_space *space = at->walk->space;

	if (at->walk->ignored & ENX_FAULT_BIT(fault))
		return true;
	if (!space->is_allowed || !space->is_allowed(at->walk, fault, likeness))
		return false;
	enx_walk_relax(at->walk, ENX_RELAXED(ALLOWED_SITE));
	return true;
}

/* `least` is the likeness that the fault has whatever frames came before. */
static enum enx_likeness liken(const struct cursor *at, enum enx_fault fault,
			       enum enx_likeness least)
{
	return enx_switching_explains(at->switching, at->walk, fault, at->below,
				      at->own_stack) ?
		       ENX_LIKE_SWITCH :
		       least;
}

static bool refuse(struct cursor *at, enum enx_fault fault,
		   enum enx_likeness likeness)
{
	at->walk->fault = fault;
	at->walk->likeness = likeness;
	return finish(at);
}

static bool fail(struct cursor *at, enum enx_fault fault,
		 enum enx_likeness least)
{
	enum enx_likeness likeness = liken(at, fault, least);

	if (!is_allowed(at, fault, likeness))
		return refuse(at, fault, likeness);
	at->walk->verdict |= ENX_VERDICT_UNROOTED;
	return finish(at);
}

/* Code that has no unwind data may do anything with its stack. */
static enum enx_likeness if_inferred(bool inferred)
{
	return inferred ? ENX_LIKE_SWITCH : ENX_LIKE_NOTHING;
}

/*
 * The walk cannot go on. That is to be expected at the top of a home-made
 * stack, and above a frame whose size was only inferred.
 */
static bool get_lost(struct cursor *at, enum enx_fault fault)
{
	return fail(at, fault,
		    if_inferred(at->below_inferred) ?:
			    at->own_stack	    ? ENX_LIKE_NOTHING :
						      ENX_LIKE_JIT);
}

static bool read_word(struct cursor *at, uint64_t address, uint64_t *value)
{
	enum enx_readable readable;

	if (enx_stack_read(at->stack, address, value))
		return true;
	if (at->bounded || address >= HIGHEST_CODE || address < PAGE)
		return false;
	readable = at->walk->space->readable(address);
	if (!readable)
		return false;
	if (readable == ENX_UNPROBED)
		enx_walk_relax(at->walk, ENX_RELAXED(UNBOUNDED_STACK));
	at->stack.start = address & -PAGE;
	at->stack.end = (address + sizeof(*value) + PAGE - 1) & -PAGE;
	return enx_stack_read(at->stack, address, value);
}

static void use_stack(struct cursor *at, struct enx_range stack, bool bounded)
{
	uint64_t root = at->walk->root;

	at->stack = stack;
	at->bounded = bounded;
	at->own_stack = bounded &&
			(!root || (stack.start <= root && root <= stack.end));
}

/* For a stack that the module has not described. */
static void find_stack(struct cursor *at)
{
	uint64_t sp = at->regs[ENX_RSP];
	struct enx_range own;

	if (at->bounded && at->stack.start <= sp && sp < at->stack.end)
		return;
	own = at->walk->space->own_stack(sp);
	use_stack(at, own, own.end);
}

static bool sidestep(struct cursor *at)
{
	return ++at->sidesteps > ENX_MAX_SIDESTEPS &&
	       fail(at, ENX_FAULT_TOO_DEEP, ENX_LIKE_NOTHING);
}

static const struct enx_delivery *find_delivery(const struct enx_walk *walk,
						uint64_t frame)
{
	for (uint32_t i = 0; i < walk->delivery_count; i++)
		if (walk->deliveries[i].frame == frame &&
		    walk->deliveries[i].sp)
			return &walk->deliveries[i];
	return NULL;
}

/* Takes the return address that a tracer's uretprobe has replaced, if any. */
static void undo_return_probe(struct cursor *at)
{
	for (uint32_t i = 0; i < at->walk->delivery_count; i++) {
		const struct enx_delivery *probe = &at->walk->deliveries[i];

		if (!probe->sp && probe->frame == at->regs[ENX_RSP] - 8 &&
		    probe->stack.start == at->regs[ENX_RIP]) {
			at->regs[ENX_RIP] = probe->ip;
			return;
		}
	}
}

static void cross_signal(struct cursor *at)
{
	/* Each DWARF register's place in gregset_t. */
	static const uint8_t place[ENX_REGISTERS] = { 13, 12, 14, 11, 9, 8,
						      10, 15, 0,  1,  2, 3,
						      4,  5,  6,  7,  16 };
	uint64_t context = at->regs[ENX_RSP];
	const struct enx_delivery *delivery =
		find_delivery(at->walk, context - 8);

	if (at->walk->root && !delivery) {
		/*
		 * A wrapper is told of no deliveries, so it must excuse
		 * nothing, and leaves the call to the redirect path.
		 */
		if (at->walk->wrapper)
			refuse(at, ENX_FAULT_NO_DELIVERY, ENX_LIKE_NOTHING);
		else
			fail(at, ENX_FAULT_NO_DELIVERY, ENX_LIKE_NOTHING);
		return;
	}
	for (int i = 0; i < ENX_REGISTERS; i++) {
		if (!read_word(at, context + UCONTEXT_GREGS + 8UL * place[i],
			       &at->regs[i])) {
			fail(at, ENX_FAULT_UNREADABLE, ENX_LIKE_NOTHING);
			return;
		}
	}
	/* A handler may rewrite its frame, so the module's record wins. */
	if (delivery) {
		at->regs[ENX_RIP] = delivery->ip;
		at->regs[ENX_RSP] = delivery->sp;
		use_stack(at, delivery->stack, true);
	} else {
		find_stack(at);
	}
	at->arrival = BY_INTERRUPT;
	at->below_signal = at->past_signal = true;
	at->near_signal = LANDING_DEPTH;
	at->below_inferred = false;
	sidestep(at);
}

/* `exact` if the context's function has yet to return. */
static bool has_mark(struct cursor *at, bool exact)
{
	uint64_t sp = at->regs[ENX_RSP], seal, marked;

	for (uint64_t mark = sp; mark - sp < MARK_REACH; mark += 8) {
		if (!read_word(at, mark, &seal) ||
		    !read_word(at, mark + 8, &marked))
			break;
		if (seal == enx_context_seal(at->walk->space->context_key, mark,
					     marked))
			return exact ? sp == marked : sp + 32 >= marked;
	}
	return false;
}

static bool is_context_root(struct cursor *at, bool exact)
{
	/* All that glibc itself leaves is rbx, pointing past the arguments. */
	if (!at->walk->space->unmarked_contexts ||
	    (exact && !at->met_own_scope) ||
	    at->regs[ENX_RBX] + 32 - at->regs[ENX_RSP] >= MARK_REACH)
		return has_mark(at, exact);
	/* A search for a mark that is not there would run off the stack. */
	if (!at->bounded || !has_mark(at, exact))
		enx_walk_relax(at->walk, ENX_RELAXED(UNMARKED_CONTEXT));
	return true;
}

static bool end_at_root(struct cursor *at, bool genuine)
{
	return genuine ? finish(at) :
			 fail(at, ENX_FAULT_FALSE_ROOT, ENX_LIKE_NOTHING);
}

/* True if the frame is a root, true or false, and so ends the walk. */
static bool meet_root(struct cursor *at, const struct enx_object *object,
		      const struct enx_rule *rule)
{
	uint64_t sp = at->regs[ENX_RSP];

	if (rule->flags & ENX_RULE_CONTEXT)
		return end_at_root(at, is_context_root(at, false));
	if (rule->flags & ENX_RULE_THREAD)
		return end_at_root(at, enx_root_is_thread(at->walk, sp));
	if (rule->flags & ENX_RULE_CLONE_RETURN &&
	    at->arrival == BY_INTERRUPT && !at->regs[ENX_RAX] &&
	    enx_root_is_thread(at->walk, sp))
		return finish(at);
	if (enx_root_is_entry(at->walk, object, rule, sp))
		return finish(at);
	if (rule->flags & ENX_RULE_ENTRY && rule->flags & ENX_RULE_UNKNOWN)
		return fail(at, ENX_FAULT_FALSE_ROOT,
			    if_inferred(rule->flags & ENX_RULE_INFERRED));
	return false;
}

/* Computes the caller's value of one register. */
static bool recover(struct cursor *at, struct enx_saved saved, uint64_t cfa,
		    uint64_t *value)
{
	uint64_t base = cfa;

	if (saved.how != ENX_SAVED_AT_CFA) {
		if (saved.base >= ENX_REGISTERS)
			return false;
		base = at->regs[saved.base];
	}
	*value = base + saved.offset;
	return saved.how == ENX_SAVED_IN_REGISTER ||
	       read_word(at, *value, value);
}

static __attribute__((noinline)) bool apply(struct cursor *at,
					    const struct enx_rule *rule)
{
	uint64_t next[ENX_REGISTERS], cfa;

	if (rule->cfa_base >= ENX_REGISTERS ||
	    rule->cfa_index >= ENX_REGISTERS ||
	    rule->saved[ENX_RIP].how == ENX_SAVED_SAME)
		return false;
	cfa = at->regs[rule->cfa_base] + (int64_t)rule->cfa_offset;
	if (rule->flags & ENX_RULE_INDEXED)
		cfa += 8 * at->regs[rule->cfa_index];
	if (rule->flags & ENX_RULE_DEREF) {
		if (!read_word(at, cfa, &cfa))
			return false;
		cfa += (int64_t)rule->cfa_add;
	}
	for (int i = 0; i < ENX_REGISTERS; i++) {
		if (rule->saved[i].how == ENX_SAVED_SAME) {
			next[i] = i == ENX_RSP ? cfa : at->regs[i];
		} else if (!recover(at, rule->saved[i], cfa, &next[i])) {
			/* An epilogue's rule can outlive a register's slot. */
			if (i == ENX_RIP || i == ENX_RSP)
				return false;
			next[i] = at->regs[i];
		}
	}
	for (int i = 0; i < ENX_REGISTERS; i++)
		at->regs[i] = next[i];
	return true;
}

/*
 * To land an exception, the unwinder copies the catcher's registers and return
 * address over those saved in its own frame. A signal meanwhile finds a chain
 * that is broken there. The frames up to the catcher's are dead, so if the walk
 * fails it goes on from the catcher's: see try_next_catcher(). The ABI has only
 * such a function save rax and rdx.
 */
static void note_landing(struct cursor *at, const struct enx_rule *rule)
{
	if (!at->near_signal)
		return;
	at->near_signal--;
	if (!at->bounded || rule->saved[ENX_RAX].how != ENX_SAVED_AT_CFA ||
	    rule->saved[ENX_RDX].how != ENX_SAVED_AT_CFA)
		return;
	at->landing.stack =
		(struct enx_range){ at->regs[ENX_RSP], at->stack.end };
	at->landing.ip = at->regs[ENX_RIP];
	at->landing.bp = at->regs[ENX_RBP];
	at->landing.misled = false;
}

/*
 * The gate of the `user` back end stands in for a syscall instruction, perhaps
 * on a stack of its own. So the thread counts as interrupted at that
 * instruction, or after it if it may be the child of a clone.
 */
static void leave_user_gate(struct cursor *at)
{
	if (at->regs[ENX_RAX])
		at->regs[ENX_RIP] -= 2;
	at->arrival = BY_INTERRUPT;
}

static void step(struct cursor *at, const struct enx_rule *rule)
{
	uint64_t ip = at->regs[ENX_RIP], sp = at->regs[ENX_RSP];
	const struct enx_range *gate = &at->walk->space->gate;
	bool resumes =
		rule->flags & ENX_RULE_RESUME && at->arrival == BY_INTERRUPT;
	bool in_segment = rule->flags & ENX_RULE_SEGMENT;
	struct enx_range stack = at->stack;
	bool bounded = at->bounded;
	bool in_user_gate = ip - at->walk->space->user_gate.start <
			    at->walk->space->user_gate.end -
				    at->walk->space->user_gate.start;

	enx_switching_see(&at->switching, at->walk->space, at->below,
			  at->own_stack);
	at->below_inferred = rule->flags & ENX_RULE_INFERRED;
	at->below_gate = gate->start <= ip && ip < gate->end;
	at->below_signal &= resumes;
	at->arrival = resumes ? BY_INTERRUPT : BY_RETURN;
	if (rule->flags & ENX_RULE_UNKNOWN) {
		fail(at, ENX_FAULT_NO_RULE, ENX_LIKE_SWITCH);
		return;
	}
	at->landing.misled |= rule->cfa_base != ENX_RSP &&
			      (rule->cfa_base != ENX_RBP ||
			       at->regs[ENX_RBP] == at->landing.bp);
	/*
	 * A jmp_buf, a context, a gate's frame or the next segment can lie
	 * anywhere, and lead anywhere.
	 */
	if (resumes || in_user_gate || in_segment)
		at->bounded = false;
	if (!apply(at, rule)) {
		get_lost(at, ENX_FAULT_UNREADABLE);
	} else if (resumes || in_user_gate || in_segment) {
		at->stack = stack;
		at->bounded = bounded;
		if (in_user_gate)
			leave_user_gate(at);
		find_stack(at);
		if (!in_segment)
			sidestep(at);
	} else if (at->regs[ENX_RSP] < sp) {
		get_lost(at, ENX_FAULT_BACKWARDS);
	} else if (at->regs[ENX_RSP] == sp) {
		sidestep(at);
	} else {
		note_landing(at, rule);
	}
}

/* A switch can run a function on top of the frame that it resumes. */
static enum enx_likeness liken_ruling(const struct cursor *at,
				      struct enx_ruling ruling)
{
	if (ruling.switches &&
	    enx_switching_can_start(at->walk->space, at->below))
		return ENX_LIKE_SWITCH;
	return liken(at, ruling.fault, if_inferred(at->below_inferred));
}

static void follow_ruling(struct cursor *at, struct enx_ruling ruling)
{
	enum enx_fault fault = ruling.fault;
	enum enx_likeness likeness;

	if (ruling.relaxed)
		enx_walk_relax(at->walk, ruling.relaxed);
	if (!fault)
		return;
	likeness = liken_ruling(at, ruling);
	/* This frame has a rule, so those above are still checked. */
	if (is_allowed(at, fault, likeness))
		return;
	if (fault != ENX_FAULT_UNLEARNED) {
		refuse(at, fault, likeness);
	} else if (!at->unlearned_ip ||
		   ruling.by_name > at->unlearned_by_name) {
		at->unlearned_by_name = ruling.by_name;
		at->unlearned_ip = at->walk->last_ip;
		at->unlearned_below = at->walk->below_ip;
	}
}

static void check_edge(struct cursor *at, const struct enx_object *object,
		       const struct enx_site *site)
{
	struct enx_ruling ruling = enx_edge_judge(at->walk, object, site,
						  at->below, at->past_signal);

	if ((!ruling.fault || ruling.fault == ENX_FAULT_UNLEARNED ||
	     ruling.fault == ENX_FAULT_WRONG_TYPE) &&
	    site->kind == ENX_SITE_INDIRECT && site->constrained) {
		enum enx_fit fit = enx_arguments_lead_to(
			at->walk,
			&(struct enx_place){ object, site, at->regs[ENX_RSP],
					     at->regs[ENX_RBP], at->stack },
			at->below);

		if (fit == ENX_MISFITS)
			ruling.fault = ENX_FAULT_WRONG_POINTER;
		else if (fit == ENX_MAY_FIT)
			ruling.relaxed |= ENX_RELAXED(UNSURE_ARGUMENT);
	}
	if (ruling.fault == ENX_FAULT_WRONG_CALLEE &&
	    at->walk->space->learn_detour && !liken_ruling(at, ruling) &&
	    at->walk->space->learn_detour(object, site, at->below))
		return;
	follow_ruling(at, ruling);
}

/*
 * Two calls only pass on the call that led to them. The loader makes one for an
 * auditor that wants to see a function return, and __morestack the other.
 */
static bool passes_on(struct cursor *at, const struct enx_object *object,
		      const struct enx_site *site)
{
	const struct enx_function *function =
		enx_map_function(&object->map, site->function);

	if (site->kind != ENX_SITE_INDIRECT || !function)
		return false;
	if (object->map.rules[site->rule].flags & ENX_RULE_SEGMENT) {
		at->continues = true;
		at->continued = at->below;
		at->below = (struct enx_callee){ object, site->function };
		return true;
	}
	return function->flags & ENX_FUNCTION_BINDER;
}

/* The function that has called __morestack is the one that goes on below it. */
static void check_continuation(struct cursor *at,
			       const struct enx_object *object,
			       const struct enx_site *site)
{
	const struct enx_site call = { .kind = ENX_SITE_DIRECT,
				       .offset = site->offset,
				       .callee = site->function };

	at->continues = false;
	follow_ruling(at, enx_edge_judge(at->walk, object, &call, at->continued,
					 at->past_signal));
}

/*
 * The gate's frame says which wrapper it is for. It calls that function, and to
 * the frame above it is that function.
 */
static void cross_wrapper(struct cursor *at, const struct enx_object *library)
{
	const struct enx_space *space = at->walk->space;
	struct enx_site call = { .kind = ENX_SITE_IMPORT };
	uint64_t index;

	if (!read_word(at, at->regs[ENX_RSP] + ENX_FRAME_INDEX, &index) ||
	    (uint32_t)index >= space->sensitive_count) {
		fail(at, ENX_FAULT_WRONG_CALLEE, ENX_LIKE_NOTHING);
		return;
	}
	call.callee = space->sensitive[(uint32_t)index];
	if (at->arrival != BY_LANDING)
		check_edge(at, library, &call);
	at->below = (struct enx_callee){ NULL, call.callee };
}

/* NULL if the frame has been dealt with, one way or the other. */
static const struct enx_rule *check_site(struct cursor *at,
					 const struct enx_object *object)
{
	const struct enx_site *site =
		enx_map_site(&object->map, at->regs[ENX_RIP] - object->start);

	if (at->arrival == BY_SYSCALL) {
		if (!site || site->kind != ENX_SITE_SYSCALL)
			fail(at, ENX_FAULT_NO_SYSCALL, ENX_LIKE_NOTHING);
	} else if (!site ||
		   (site->kind == ENX_SITE_SYSCALL && !at->below_gate)) {
		get_lost(at, ENX_FAULT_NO_CALL);
	} else if (site->kind == ENX_SITE_SIGRETURN) {
		cross_signal(at);
		return NULL;
	} else if (site->kind == ENX_SITE_CONTEXT) {
		end_at_root(at, is_context_root(at, true));
	} else if (at->regs[ENX_RIP] == at->walk->space->gate_return) {
		cross_wrapper(at, object);
		return at->finished ? NULL : &object->map.rules[site->rule];
	} else if (!at->continues && passes_on(at, object, site)) {
		return &object->map.rules[site->rule];
	} else if (site->kind != ENX_SITE_SYSCALL &&
		   at->arrival != BY_LANDING) {
		check_edge(at, object, site);
		if (at->continues && !at->finished)
			check_continuation(at, object, site);
	}
	if (at->finished || !site)
		return NULL;
	at->below = (struct enx_callee){ object, site->function };
	return &object->map.rules[site->rule];
}

static const struct enx_rule *check_row(struct cursor *at,
					const struct enx_object *object)
{
	const struct enx_row *row =
		enx_map_row(&object->map, at->regs[ENX_RIP] - object->start);

	if (!row) {
		fail(at, ENX_FAULT_NO_RULE, ENX_LIKE_SWITCH);
		return NULL;
	}
	if (object->map.rules[row->rule].flags & ENX_RULE_SIGNAL) {
		cross_signal(at);
		return NULL;
	}
	at->below = (struct enx_callee){ object, row->function };
	return &object->map.rules[row->rule];
}

static void walk_mapped(struct cursor *at, const struct enx_object *object)
{
	const struct enx_rule *rule = at->arrival == BY_INTERRUPT ?
					      check_row(at, object) :
					      check_site(at, object);

	if (rule && !meet_root(at, object, rule))
		step(at, rule);
}

/* The loader's lists are writable, so the module's word counts for more. */
static const struct enx_object *locate(const struct enx_walk *walk, uint64_t ip,
				       struct enx_object *scratch)
{
	const struct enx_object *object = enx_space_find(walk->space, ip);

	if (object && !(object->flags & ENX_OBJECT_LATE))
		return object;
	object = walk->space->identify(ip, object, scratch);
	return object == scratch && walk->unlisted == ENX_UNLISTED_NONE ?
		       NULL :
		       object;
}

static bool is_return_address(const struct enx_walk *walk, uint64_t address,
			      struct enx_object *scratch)
{
	const struct enx_object *object = locate(walk, address, scratch);

	if (!object)
		return false;
	if (object->map.header)
		return enx_map_site(&object->map, address - object->start);
	return enx_unwind_site_kind(object, address) >= 0;
}

/*
 * For the code that the toolchain gives no unwind data: _init, the crt stubs
 * and the PLT. None has more than two words on the stack.
 */
static void guess_rule(struct cursor *at, struct enx_object *scratch,
		       struct enx_rule *rule)
{
	uint64_t sp = at->regs[ENX_RSP], word;
	int words = at->arrival == BY_RETURN || at->arrival == BY_LANDING;

	*rule = (struct enx_rule){ .flags = ENX_RULE_UNKNOWN };
	for (; words <= 2; words++)
		if (read_word(at, sp + 8UL * words, &word) &&
		    is_return_address(at->walk, word, scratch))
			break;
	if (words > 2)
		return;
	rule->flags = ENX_RULE_INFERRED;
	rule->cfa_base = ENX_RSP;
	rule->cfa_offset = 8 * words + 8;
	rule->saved[ENX_RIP] = (struct enx_saved){ -8, 0, ENX_SAVED_AT_CFA };
	if (words == 1 && at->regs[ENX_RBP] == sp)
		rule->saved[ENX_RBP] =
			(struct enx_saved){ -16, 0, ENX_SAVED_AT_CFA };
}

static __attribute__((noinline)) void
walk_mapless(struct cursor *at, const struct enx_object *object,
	     struct enx_object *scratch)
{
	uint64_t ip = at->regs[ENX_RIP], sp = at->regs[ENX_RSP];
	bool interrupted = at->arrival == BY_INTERRUPT;
	int kind = enx_unwind_site_kind(object, ip);
	const struct enx_object *kept = object == scratch ? &unlisted : object;
	struct enx_rule rule;

	at->walk->verdict |= ENX_VERDICT_MAPLESS;
	enx_walk_relax(at->walk, kept == object ? ENX_RELAXED(NO_MAP) :
						  ENX_RELAXED(UNLISTED_CODE));
	if (kind == ENX_SITE_SIGRETURN) {
		cross_signal(at);
		return;
	}
	if (at->arrival == BY_RETURN && kind != ENX_SITE_INDIRECT &&
	    !(kind == ENX_SITE_SYSCALL && at->below_gate)) {
		if (is_context_root(at, true))
			finish(at);
		else
			get_lost(at, ENX_FAULT_NO_CALL);
		return;
	}
	if (at->arrival == BY_RETURN && kind == ENX_SITE_INDIRECT &&
	    !at->below_gate)
		follow_ruling(
			at, enx_edge_judge_mapless(at->walk, kept, at->below));
	if (at->finished)
		return;
	/* With no map to say which code is a root, its position has to. */
	rule = (struct enx_rule){ .flags = ENX_RULE_ENTRY | ENX_RULE_UNKNOWN };
	if (enx_root_is_entry(at->walk, object, &rule, sp)) {
		finish(at);
		return;
	}
	if (!enx_unwind_rule(object, ip - !interrupted, &rule)) {
		guess_rule(at, scratch, &rule);
	} else if (rule.flags & ENX_RULE_THREAD) {
		end_at_root(at, enx_root_is_thread(at->walk, sp));
		return;
	}
	if (rule.flags & ENX_RULE_SIGNAL) {
		cross_signal(at);
		return;
	}
	at->below = (struct enx_callee){ kept, 0 };
	step(at, &rule);
}

static void meet_unknown_code(struct cursor *at)
{
	const struct enx_space *space = at->walk->space;
	uint64_t ip = at->regs[ENX_RIP];

	if (at->below_signal) {
		at->walk->verdict |= ENX_VERDICT_UNROOTED;
		enx_walk_relax(at->walk, ENX_RELAXED(INTERRUPTED_CODE));
		finish(at);
	} else if (at->arrival == BY_SYSCALL) {
		fail(at, ENX_FAULT_UNKNOWN_CODE, ENX_LIKE_NOTHING);
	} else if (space->is_return_probe && space->is_return_probe(ip)) {
		at->walk->verdict |= ENX_VERDICT_UNROOTED;
		enx_walk_relax(at->walk, ENX_RELAXED(RETURN_PROBE));
		finish(at);
	} else if (LOWEST_CODE <= ip && ip < HIGHEST_CODE) {
		fail(at, ENX_FAULT_UNKNOWN_CODE, ENX_LIKE_JIT);
	} else {
		get_lost(at, ENX_FAULT_UNKNOWN_CODE);
	}
}

static __attribute__((noinline)) void walk_uncertain(struct cursor *at)
{
	struct enx_object scratch;
	const struct enx_object *object =
		locate(at->walk, at->regs[ENX_RIP], &scratch);

	if (!object)
		meet_unknown_code(at);
	else if (object->map.header)
		walk_mapped(at, object);
	else
		walk_mapless(at, object, &scratch);
}

/* The catcher's own return slot ends up with the address of its handler. */
static bool is_in_catcher(const struct cursor *at, uint64_t word)
{
	const struct enx_object *object = enx_space_find(at->walk->space, word);
	const struct enx_function *function;
	const struct enx_site *site;
	const struct enx_row *row;

	if (!object || !enx_object_holds(object, at->landing.ip))
		return false;
	if (!object->map.header)
		return true;
	site = enx_map_site(&object->map, at->landing.ip - object->start);
	row = enx_map_row(&object->map, word - object->start);
	function = site ? enx_map_function(&object->map, site->function) : NULL;
	return function && row &&
	       (row->function == site->function ||
		enx_map_has_local(&object->map, function, row->function));
}

/*
 * Once the unwinder's return address has been overwritten, it is the catcher's.
 * Before that the chain is whole, unless a frame has been found by a register
 * that is the catcher's already. Only then can the catcher's be any.
 */
static __attribute__((noinline)) bool try_next_catcher(struct cursor *at)
{
	struct enx_range *rest = &at->landing.stack;
	struct enx_object scratch;
	uint64_t word;

	while (at->walk->fault && at->walk->fault != ENX_FAULT_TOO_DEEP &&
	       enx_stack_read(*rest, rest->start, &word)) {
		rest->start += sizeof(word);
		if (!at->landing.misled && !is_in_catcher(at, word) &&
		    word != at->landing.ip)
			continue;
		if (!at->landing.misled)
			word = at->landing.ip;
		else if (!is_return_address(at->walk, word, &scratch))
			continue;
		enx_walk_relax(at->walk, ENX_RELAXED(EXCEPTION_LANDING));
		use_stack(at, *rest, true);
		at->regs[ENX_RIP] = word;
		at->regs[ENX_RSP] = rest->start;
		at->regs[ENX_RBP] = at->landing.bp;
		at->arrival = BY_LANDING;
		at->walk->fault = ENX_FAULT_NONE;
		at->finished = false;
		return true;
	}
	return false;
}

bool enx_full_walk(struct enx_walk *walk)
{
	struct cursor at = {
		.walk = walk,
		.below = { NULL, walk->wrapper },
		.arrival = walk->wrapper ? BY_RETURN : BY_SYSCALL,
	};

	for (int i = 0; i < ENX_REGISTERS; i++)
		at.regs[i] = walk->regs[i];
	use_stack(&at, walk->stack, walk->root || walk->stack.end);

	for (uint32_t depth = 0; !at.finished || try_next_catcher(&at);
	     depth++) {
		const struct enx_object *object;

		undo_return_probe(&at);
		walk->below_ip = depth ? walk->last_ip : 0;
		walk->last_ip = at.regs[ENX_RIP];
		if (walk->visit)
			walk->visit(walk, walk->last_ip);
		object = enx_space_find(walk->space, walk->last_ip);
		at.met_stale |= object && object->flags & ENX_OBJECT_STALE;
		if (depth >= ENX_MAX_FRAMES)
			fail(&at, ENX_FAULT_TOO_DEEP, ENX_LIKE_NOTHING);
		else if (object && object->map.header &&
			 !(object->flags & ENX_OBJECT_LATE))
			walk_mapped(&at, object);
		else
			walk_uncertain(&at);
		at.met_own_scope |=
			object && object->flags & ENX_OBJECT_OWN_SCOPE;
	}
	if (!walk->fault && at.unlearned_ip && at.met_stale &&
	    !at.unlearned_by_name) {
		enx_walk_relax(walk, ENX_RELAXED(STALE_PROFILE));
	} else if (!walk->fault && at.unlearned_ip) {
		walk->fault = ENX_FAULT_UNLEARNED;
		walk->last_ip = at.unlearned_ip;
		walk->below_ip = at.unlearned_below;
	}
	return walk->fault == ENX_FAULT_NONE;
}
