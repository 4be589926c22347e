// SPDX-License-Identifier: MIT
/* What the gate decides. gate.h says when each function runs. */
#include "gate.h"

#include "arguments.h"
#include "early.h"
#include "finding.h"
#include "learn.h"
#include "programs.h"
#include "report.h"
#include "sandbox.h"
#include "stacks.h"
#include "tables.h"

#define FAILED (-1)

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
	return true;
}

static inline bool passes(struct enx_walk *walk, const char *kinds)
{
	return stack_passes(walk) &&
	       (is_in(walk->ignored, ENX_FAULT_WRONG_ARGUMENT) ||
		enx_arguments_check(walk, kinds));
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
	if (walk->verdict & ENX_VERDICT_MAPLESS)
		__atomic_store_n(&enx_hints.mapless, 1, __ATOMIC_RELAXED);
	return walk->verdict;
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
	if (judge(&walk, enx_wrappers[index].kinds) == FAILED)
		enx_report_violation(&walk, number);
}

static __attribute__((noinline)) void check_arguments(uint64_t *regs,
						      uint32_t index)
{
	struct enx_walk walk = { 0 };

	start_without_module(&walk, regs, index);
	if (!enx_arguments_check(&walk, enx_wrappers[index].kinds))
		enx_report_violation(&walk, enx_wrappers[index].number);
}

static __attribute__((noinline)) void check_program(uint64_t *regs,
						    uint32_t index)
{
	struct enx_walk walk = { 0 };

	start_without_module(&walk, regs, index);
	enx_programs_check(&walk, index);
}

/* Where the module would only report it too, one line is enough. */
static inline bool sees_programs(void)
{
	const struct enx_faults *faults = &enx_tables.faults;

	return enx_tables.learning ||
	       !is_in(faults->ignored |
			      (enx_tables.status.enrolled ? faults->audited :
							    0),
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

static inline struct enx_route authorise(const uint64_t *regs,
					 const struct enx_target *target)
{
	uint64_t digest = enx_arguments_digest(&target->weights, regs[ENX_RDI],
					       regs[ENX_RSI], regs[ENX_RDX],
					       regs[ENX_RCX], regs[ENX_R8]);

	return (struct enx_route){ 0,
				   (int64_t)(digest << 32 | target->number) };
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
	if (!sandboxed && checks_arguments_first(index))
		check_arguments(regs, index);
	if (!sandboxed && sees_programs())
		check_program(regs, index);
	if (target->authorises && !sandboxed)
		return authorise(regs, target);
	return (struct enx_route){ target->address, 0 };
}

void enx_gate_start(void)
{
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
		target->weights = enx_arguments_weigh(enx_wrappers[i].kinds);
		target->at_once =
			!checks_arguments_first(i) && !sees_programs();
	}
}

struct enx_route enx_gate_choose(uint64_t *regs, uint32_t index)
{
	const struct enx_target *target = &enx_tables.targets[index];

	if (__builtin_expect(target->at_once && !enx_is_sandboxed(), 1))
		return authorise(regs, target);
	return choose(regs, index);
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
	walk.sandboxed = false;
	walk.ignored = target->ignored;
	verdict = judge(&walk, target->kinds);
	/* The second way would meet any other fault again. */
	if (verdict == FAILED && walk.fault == ENX_FAULT_WRONG_ARGUMENT)
		enx_report_violation(&walk, (int)target->number);
	return (struct enx_route){ target->address, verdict };
}

/*
 * The text stays below the stack pointer until the module has read it. Only a
 * signal could overwrite it, and a signal voids the nonce.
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

	regs[ENX_RIP] = answer->ip;
	regs[ENX_RSP] = answer->sp;
	enx_sandbox_notice((int)answer->number, regs[ENX_RDI], regs[ENX_RSI],
			   regs[ENX_RDX]);
	verdict = judge(&walk, answer->number < ENX_MAX_GUARDED ?
				       enx_tables.kinds[answer->number] :
				       "");
	if (verdict == FAILED) {
		verdict = ENX_VERDICT_FAILED;
		attach_report(&walk, answer);
	}
	return (uint64_t)(answer->nonce | verdict) << 32 | answer->number;
}
