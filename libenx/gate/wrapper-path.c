// SPDX-License-Identifier: MIT
#include "wrapper-path.h"

#include "hooks.h"
#include "libenx/backend/backend.h"
#include "libenx/base/hints.h"
#include "libenx/base/sys.h"
#include "libenx/glibc/early.h"
#include "libenx/glibc/next.h"
#include "libenx/objects/list.h"
#include "libenx/objects/reach.h"
#include "libenx/report/relaxed.h"
#include "libenx/report/report.h"
#include "targets.h"
#include "update.h"
#include "verdict.h"

_Static_assert(ENX_FRAME_RELAXED - ENX_FRAME_NONCE == ENX_RELAXED_OFFSET,
	       "where the module looks");

/* Completes the registers in a wrapper's frame, as they will be on return. */
static inline void start_at_wrapper(struct enx_walk *walk, uint64_t *regs,
				    uint32_t index)
{
	uint64_t *top = regs + (ENX_FRAME_SIZE - ENX_FRAME_REGS) / 8;

	regs[ENX_RIP] = *top;
	regs[ENX_RSP] = (uint64_t)(top + 1);
	walk->space = enx_objects_space();
	walk->regs = regs;
	walk->wrapper = enx_wrapper_names[index];
	walk->ignored = enx_faults()->ignored;
	walk->delivery_count = 0;
	walk->visit = NULL;
	enx_walk_reset(walk);
}

/* For a walk with no authorisation before it to give the stack's extent. */
static inline void start_unaided(struct enx_walk *walk, uint64_t *regs,
				 uint32_t index)
{
	start_at_wrapper(walk, regs, index);
	walk->stack = enx_check_stack_extent(regs[ENX_RSP]);
	walk->sandboxed = enx_is_sandboxed();
}

/* With no nonce to withhold, the wrapper has to act on the verdict itself. */
static __attribute__((noinline)) void validate_alone(uint64_t *regs,
						     uint32_t index, int number)
{
	struct enx_walk walk = { 0 };

	start_unaided(&walk, regs, index);
	walk.number = number;
	if (enx_verdict(&walk, index == ENX_WRAPPER_syscall ?
				       enx_check_args_of_syscall(number) :
				       enx_wrappers[index].kinds) == ENX_FAILED)
		enx_report_violation(&walk, number);
	else if (walk.relaxed)
		enx_relaxed_count(walk.relaxed);
}

static __attribute__((noinline)) void check_arguments(uint64_t *regs,
						      uint32_t index)
{
	struct enx_walk walk = { 0 };

	start_unaided(&walk, regs, index);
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

	start_unaided(&walk, regs, index);
	enx_check_args_program(&walk, index);
}

/* libc has repacked the arguments of these by the time of their system call. */
static __attribute__((noinline)) void check_start(uint64_t *regs,
						  uint32_t index)
{
	const struct enx_wrapper *wrapper = &enx_wrappers[index];
	struct enx_walk walk = { .number = wrapper->number };

	start_unaided(&walk, regs, index);
	if (!enx_check_sealed_data(&walk, wrapper->kinds) ||
	    !enx_check_values(&walk, wrapper->kinds) ||
	    (walk.relaxed && !enx_relaxed_permit(&walk)))
		enx_report_violation(&walk, wrapper->number);
	else
		enx_relaxed_count(walk.relaxed);
}

/* The update is a guarded call too, but the back end may not see those. */
static __attribute__((noinline)) void seal(uint64_t *regs, uint32_t index)
{
	struct enx_sealing change = { regs[ENX_RDI], regs[ENX_RSI],
				      (int)regs[ENX_RDX] };

	validate_alone(regs, index, SYS_brk);
	regs[ENX_RDI] = enx_update_for_sealing(change);
}

static struct enx_route before_start_up(uint64_t *regs, uint32_t index)
{
	const struct enx_wrapper *wrapper = &enx_wrappers[index];

	if (index == ENX_WRAPPER_enx_seal_request) {
		regs[ENX_RDI] = EAGAIN;
		return (struct enx_route){ (uint64_t)enx_hook_seal_result, 0 };
	}
	if (index == ENX_WRAPPER_dlsym || index == ENX_WRAPPER_dlvsym)
		enx_reach_note_early(enx_map_name((const char *)regs[ENX_RSI]));
	return (struct enx_route){ (uint64_t)enx_next_definition(
					   wrapper->name, wrapper->version),
				   0 };
}

static __attribute__((noinline)) struct enx_route
authorise(uint64_t *regs, const struct enx_authorisation *plan)
{
	return (struct enx_route){
		0, plan->by_value ? enx_authorise_by_value(plan, regs) :
				    enx_authorise_by_digest(plan, regs)
	};
}

static __attribute__((noinline)) struct enx_route choose(uint64_t *regs,
							 uint32_t index)
{
	const struct enx_wrapper *wrapper = &enx_wrappers[index];
	const struct enx_target *target = &enx_targets[index];
	int number = wrapper->number;
	bool sandboxed;

	if (wrapper->hook && !enx_early())
		number = wrapper->hook(regs);
	if (!enx_is_started())
		return before_start_up(regs, index);
	if (index == ENX_WRAPPER_enx_seal_request)
		seal(regs, index);
	if (target->absent)
		return (struct enx_route){ target->address, 0 };
	sandboxed = enx_is_sandboxed();
	if (number != ENX_NO_CALL && !enx_backend_can()->sees_guarded)
		validate_alone(regs, index, number);
	if (target->checks_arguments)
		check_arguments(regs, index);
	if (target->checks_program[sandboxed])
		check_program(regs, index);
	if (target->checks_start)
		check_start(regs, index);
	if (!target->authorises || sandboxed)
		return (struct enx_route){ target->address, 0 };
	return authorise(regs, &target->plan);
}

struct enx_route enx_gate_choose(uint64_t *regs, uint32_t index)
{
	const struct enx_target *target = &enx_targets[index];

	if (__builtin_expect(target->at_once && !enx_is_sandboxed(), 1))
		return (struct enx_route){ 0, enx_authorise_by_value(
						      &target->plan, regs) };
	if (target->idle)
		return (struct enx_route){ target->address, 0 };
	return choose(regs, index);
}

/* Leaves the relaxations in the frame, and gives a verdict that says so. */
static __attribute__((noinline)) int leave_relaxed(uint64_t *regs,
						   const struct enx_walk *walk)
{
	if (!enx_backend_can()->counts_relaxations) {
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
	const struct enx_target *target = enx_targets;
	struct enx_walk walk;
	int verdict;

	/* Whoever jumps to the authorisation picks the index and number freely.
	 */
	if (index >= ENX_WRAPPER_COUNT)
		return (struct enx_route){ target->address, ENX_FAILED };
	target += index;
	if (!root || !target->authorises || number != target->plan.number)
		return (struct enx_route){ target->address, ENX_FAILED };

	start_at_wrapper(&walk, regs, index);
	walk.number = (int)number;
	walk.root = root;
	walk.stack = (struct enx_range){ (uint64_t)regs, stack_end };
	/* Only the redirect path is told of these, so it makes the excuses.
	 */
	walk.sandboxed = walk.rerouted = false;
	walk.unlisted = target->unlisted;
	walk.ignored = target->ignored;
	verdict = enx_verdict(&walk, target->plan.kinds);
	/* The redirect path would meet any other fault again. */
	if (verdict == ENX_FAILED && (walk.fault == ENX_FAULT_WRONG_ARGUMENT ||
				      walk.fault == ENX_FAULT_RELAXED_ARGUMENT))
		enx_report_violation(&walk, (int)target->plan.number);
	else if (walk.relaxed && verdict != ENX_FAILED)
		verdict = leave_relaxed(regs, &walk);
	return (struct enx_route){ target->address, verdict };
}
