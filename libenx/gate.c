// SPDX-License-Identifier: MIT
/* What the gate decides. gate.h says when each function runs. */
#include "gate.h"

#include "arguments.h"
#include "early.h"
#include "finding.h"
#include "learn.h"
#include "objects.h"
#include "programs.h"
#include "relaxed.h"
#include "report.h"
#include "sandbox.h"
#include "stacks.h"
#include "tables.h"

#define FAILED (-1)

_Static_assert(ENX_FRAME_RELAXED - ENX_FRAME_NONCE == ENX_RELAXED_OFFSET,
	       "where the module looks");

static inline bool is_in(uint32_t faults, enum enx_fault fault)
{
	return faults & ENX_FAULT_BIT(fault);
}

static inline bool stack_passes(struct enx_walk *walk)
{
	if (enx_tables.faults.skip_walk || enx_walk(walk))
		return true;
	if (!walk->jit_like || (!enx_learn_jit() && !enx_tables.settings.jit))
		return false;
	walk->verdict |= ENX_VERDICT_UNROOTED;
	enx_walk_relax(walk, ENX_RELAXED(JIT));
	return true;
}

/* An update is asked for from inside the object that it is to list. */
static __attribute__((noinline)) bool may_relax(struct enx_walk *walk)
{
	if (walk->regs[ENX_RIP] == (uint64_t)enx_objects_updating) {
		walk->relaxed &= ~ENX_RELAXED(UNLISTED_CODE);
		walk->verdict &= ~ENX_VERDICT_MAPLESS;
	}
	if (walk->relaxed & ENX_RELAXED(UNLISTED_CODE))
		__atomic_store_n(&enx_hints.mapless, 1, __ATOMIC_RELAXED);
	return !walk->relaxed || enx_relaxed_permit(walk);
}

static inline bool passes(struct enx_walk *walk, const char *kinds)
{
	return stack_passes(walk) &&
	       (is_in(walk->ignored, ENX_FAULT_WRONG_ARGUMENT) ||
		enx_arguments_check(walk, kinds)) &&
	       (!walk->relaxed || may_relax(walk));
}

/* A fault that only reports must not hide one that kills. */
static __attribute__((noinline)) void prefer_fatal(struct enx_walk *walk,
						   const char *kinds)
{
	struct enx_walk strict = *walk;

	strict.ignored |= enx_tables.faults.audited;
	if (is_in(enx_tables.faults.audited, walk->fault) &&
	    !passes(&strict, kinds))
		*walk = strict;
}

/* Gives ENX_VERDICT_* bits, or FAILED. */
static inline int judge(struct enx_walk *walk, const char *kinds)
{
	if (!passes(walk, kinds)) {
		prefer_fatal(walk, kinds);
		return FAILED;
	}
	return walk->verdict;
}

static inline const char *kinds_of_call(uint32_t number)
{
	return number < ENX_MAX_GUARDED ? enx_tables.kinds[number] + 1 : "";
}

/* Completes the registers in a wrapper's frame, as they will be on return. */
static inline void start_at_wrapper(struct enx_walk *walk, uint64_t *regs,
				    uint32_t index)
{
	uint64_t *top = regs + (ENX_FRAME_SIZE - ENX_FRAME_REGS) / 8;

	regs[ENX_RIP] = *top;
	regs[ENX_RSP] = (uint64_t)(top + 1);
	walk->space = &enx_tables.space;
	walk->regs = regs;
	walk->wrapper = enx_tables.names[index];
	walk->ignored = enx_tables.faults.ignored;
	walk->delivery_count = 0;
	walk->visit = NULL;
	enx_walk_reset(walk);
}

static inline void start_without_module(struct enx_walk *walk, uint64_t *regs,
					uint32_t index)
{
	start_at_wrapper(walk, regs, index);
	walk->stack = enx_stacks_own(regs[ENX_RSP]);
	walk->sandboxed = enx_is_sandboxed();
}

/* With no nonce to withhold, the wrapper has to act on the verdict itself. */
static __attribute__((noinline)) void validate_alone(uint64_t *regs,
						     uint32_t index, int number)
{
	struct enx_walk walk = { 0 };

	start_without_module(&walk, regs, index);
	if (judge(&walk, index == ENX_WRAPPER_syscall ?
				 enx_tables.kinds[number] :
				 enx_wrappers[index].kinds) == FAILED)
		enx_report_violation(&walk, number);
	else if (walk.relaxed)
		enx_relaxed_count(walk.relaxed);
}

static __attribute__((noinline)) void check_arguments(uint64_t *regs,
						      uint32_t index)
{
	struct enx_walk walk = { 0 };

	start_without_module(&walk, regs, index);
	if (!enx_arguments_check(&walk, enx_wrappers[index].kinds) ||
	    (walk.relaxed && !enx_relaxed_permit(&walk)))
		enx_report_violation(&walk, enx_wrappers[index].number);
	else
		enx_relaxed_count(walk.relaxed);
}

static __attribute__((noinline)) void check_program(uint64_t *regs,
						    uint32_t index)
{
	struct enx_walk walk = { 0 };

	start_without_module(&walk, regs, index);
	enx_programs_check(&walk, index);
}

/*
 * The module holds an exec to the list too. So one line is enough for a fault
 * that only reports, and under a filter the library leaves it all to the
 * module.
 */
static inline bool sees_programs(bool sandboxed)
{
	const struct enx_faults *faults = &enx_tables.faults;
	bool by_module = enx_tables.status.enrolled && !enx_tables.old_module;

	if (enx_tables.learning || (sandboxed && by_module))
		return !sandboxed;
	return !is_in(faults->ignored |
			      (by_module || sandboxed ? faults->audited : 0),
		      ENX_FAULT_UNLISTED_PROGRAM);
}

/*
 * The second way cannot see what a new process is to run. And a report would
 * void the first way's nonce, so one that does not kill comes before that.
 */
static inline bool checks_arguments_first(uint32_t index)
{
	const struct enx_faults *faults = &enx_tables.faults;
	int number = enx_wrappers[index].number;

	if (is_in(faults->ignored, ENX_FAULT_WRONG_ARGUMENT) ||
	    !enx_needs_nonces())
		return false;
	if (enx_tables.targets[index].authorises)
		return is_in(faults->audited, ENX_FAULT_WRONG_ARGUMENT);
	return number == SYS_clone3 || number == SYS_execve ||
	       number == SYS_execveat;
}

static struct enx_route before_start_up(const uint64_t *regs, uint32_t index)
{
	const struct enx_wrapper *wrapper = &enx_wrappers[index];

	if ((index == ENX_WRAPPER_dlsym || index == ENX_WRAPPER_dlvsym) &&
	    enx_tables.early_count++ < ENX_MAX_EARLY_NAMES)
		enx_tables.early_names[enx_tables.early_count - 1] =
			enx_map_name((const char *)regs[ENX_RSI]);
	return (struct enx_route){
		(uint64_t)enx_wrappers_next(wrapper->name, wrapper->version), 0
	};
}

static __attribute__((noinline)) uint64_t digest(const uint64_t *regs,
						 const char *kinds)
{
	struct enx_weights weights = enx_arguments_weigh(kinds);

	return enx_arguments_digest(&weights, regs[ENX_RDI], regs[ENX_RSI],
				    regs[ENX_RDX], regs[ENX_RCX], regs[ENX_R8]);
}

static inline struct enx_route authorise(uint64_t *regs,
					 const struct enx_target *target)
{
	__u64 values[ENX_BOUND_VALUES];

	enx_arguments_pick(&target->binding, (const __u64 *)regs, values);
	regs[ENX_FRAME_VALUE_0] = values[0];
	regs[ENX_FRAME_VALUE_1] = values[1];
	regs[ENX_FRAME_VALUE_2] = values[2];
	return (struct enx_route){ 0, (int64_t)(values[3] << 32 |
						target->number) };
}

static __attribute__((noinline)) struct enx_route choose(uint64_t *regs,
							 uint32_t index)
{
	const struct enx_wrapper *wrapper = &enx_wrappers[index];
	const struct enx_target *target = &enx_tables.targets[index];
	int number = wrapper->number;
	bool sandboxed;

	if (wrapper->hook && !enx_early())
		number = wrapper->hook(regs);
	if (!__atomic_load_n(&enx_tables.status.active, __ATOMIC_ACQUIRE))
		return before_start_up(regs, index);
	sandboxed = enx_is_sandboxed();
	if (number != ENX_NO_CALL && !enx_needs_nonces())
		validate_alone(regs, index, number);
	if (checks_arguments_first(index))
		check_arguments(regs, index);
	if (sees_programs(sandboxed))
		check_program(regs, index);
	if (!target->authorises || sandboxed)
		return (struct enx_route){ target->address, 0 };
	if (enx_tables.extended)
		return authorise(regs, target);
	return (struct enx_route){
		0, (int64_t)(digest(regs, target->kinds) << 32 | target->number)
	};
}

void enx_gate_start(void)
{
	static const __u8 places[] = { ENX_RDI, ENX_RSI, ENX_RDX, ENX_RCX,
				       ENX_R8 };
	const struct enx_faults *faults = &enx_tables.faults;

	for (int i = 0; i < ENX_WRAPPER_COUNT; i++) {
		struct enx_target *target = &enx_tables.targets[i];

		if (!target->authorises)
			continue;
		target->number = enx_wrappers[i].number;
		__builtin_memcpy(target->kinds, enx_wrappers[i].kinds,
				 sizeof(target->kinds));
		target->ignored = faults->ignored |
				  (faults->audited &
				   ENX_FAULT_BIT(ENX_FAULT_WRONG_ARGUMENT));
		target->unlisted = enx_tables.extended ? ENX_UNLISTED_NONE :
							 ENX_UNLISTED_UNKNOWN;
		target->binding =
			enx_arguments_bind(enx_wrappers[i].kinds, places);
		target->at_once = enx_tables.extended &&
				  !checks_arguments_first(i) &&
				  !sees_programs(false);
	}
}

struct enx_route enx_gate_choose(uint64_t *regs, uint32_t index)
{
	const struct enx_target *target = &enx_tables.targets[index];

	if (__builtin_expect(target->at_once && !enx_is_sandboxed(), 1))
		return authorise(regs, target);
	return choose(regs, index);
}

/* Gives the verdict, by which an extended module knows to look for the set. */
static __attribute__((noinline)) int leave_relaxed(uint64_t *regs,
						   const struct enx_walk *walk)
{
	if (!enx_tables.extended) {
		enx_relaxed_count(walk->relaxed);
		return walk->verdict;
	}
	__builtin_memcpy((char *)regs - ENX_FRAME_REGS + ENX_FRAME_RELAXED,
			 &walk->relaxed, sizeof(walk->relaxed));
	return walk->verdict | ENX_VERDICT_RELAXED;
}

struct enx_route enx_gate_validate(uint64_t *regs, uint32_t index,
				   uint32_t number, uint64_t root,
				   uint64_t stack_end)
{
	const struct enx_target *target = enx_tables.targets;
	struct enx_walk walk;
	int verdict;

	/* Whoever jumps to the authorisation picks the index and number freely.
	 */
	if (index >= ENX_WRAPPER_COUNT)
		return (struct enx_route){ target->address, FAILED };
	target += index;
	if (!root || !target->authorises || number != target->number)
		return (struct enx_route){ target->address, FAILED };

	start_at_wrapper(&walk, regs, index);
	walk.root = root;
	walk.stack = (struct enx_range){ (uint64_t)regs, stack_end };
	/* What either would excuse fails here, and takes the second way. */
	walk.sandboxed = false;
	walk.unlisted = target->unlisted;
	walk.ignored = target->ignored;
	verdict = judge(&walk, target->kinds);
	/* The second way would meet any other fault again. */
	if (verdict == FAILED && enx_fault_check(walk.fault) == ENX_CHECK_ARGS)
		enx_report_violation(&walk, (int)target->number);
	else if (walk.relaxed && verdict != FAILED)
		verdict = leave_relaxed(regs, &walk);
	return (struct enx_route){ target->address, verdict };
}

/*
 * The text stays below the stack pointer until the module has read it, as the
 * stack is this thread's until then. A signal would void the nonce.
 */
static __attribute__((noinline)) void attach_report(struct enx_walk *walk,
						    struct enx_answer *answer)
{
	char buffer[ENX_REPORT_SIZE];
	struct enx_text text = enx_text_in(buffer, sizeof(buffer));

	enx_finding_describe(walk, &text);
	answer->report_size = enx_report_size(walk, text.length);
	__asm__ volatile("mov %1, %0"
			 : "=m"(answer->report)
			 : "r"(text.start)
			 : "memory");
}

uint64_t enx_gate_answer(uint64_t *regs, struct enx_answer *answer)
{
	struct enx_walk walk = {
		.space = &enx_tables.space,
		.regs = regs,
		.delivery_count = answer->delivery_count,
		.deliveries = answer->deliveries,
		.root = answer->root,
		.sandboxed = enx_tables.old_module ?
				     enx_is_sandboxed() :
				     answer->report_size & ENX_ANSWER_SANDBOXED,
		.ignored = enx_tables.faults.ignored,
		.stack = { answer->sp - ENX_RED_ZONE, answer->stack_end },
	};
	int verdict;

	if (walk.stack.start < answer->stack_start)
		walk.stack.start = answer->stack_start;
	if (enx_tables.extended)
		walk.unlisted = answer->report_size & ENX_ANSWER_UNLISTED ?
					ENX_UNLISTED_SOME :
					ENX_UNLISTED_NONE;
	regs[ENX_RIP] = answer->ip;
	regs[ENX_RSP] = answer->sp;
	enx_sandbox_notice((int)answer->number, regs[ENX_RDI], regs[ENX_RSI],
			   regs[ENX_RDX]);
	verdict = judge(&walk, kinds_of_call(answer->number));
	if (verdict == FAILED) {
		verdict = ENX_VERDICT_FAILED;
		attach_report(&walk, answer);
	} else if (walk.relaxed && enx_tables.extended) {
		verdict |= ENX_VERDICT_FAILED;
		answer->report = walk.relaxed;
		answer->report_size = ENX_REPORT_RELAXED;
	} else if (walk.relaxed) {
		enx_relaxed_count(walk.relaxed);
	}
	return (uint64_t)(answer->nonce | verdict) << 32 | answer->number;
}
