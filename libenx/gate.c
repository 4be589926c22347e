// SPDX-License-Identifier: MIT
/* What the gate decides. gate.h says when each function runs. */
#include "gate.h"

#include "early.h"
#include "finding.h"
#include "report.h"
#include "sandbox.h"
#include "stacks.h"
#include "tables.h"

#define FAILED (-1)

/* Gives ENX_VERDICT_* bits, or FAILED. */
static inline int judge(struct enx_walk *walk)
{
	const struct enx_settings *settings = &enx_tables.settings;

	if (settings->skip_walk)
		return 0;
	if (!enx_walk(walk)) {
		if (!settings->jit || !walk->jit_like)
			return FAILED;
		walk->verdict |= ENX_VERDICT_UNROOTED;
	}
	if (walk->verdict & ENX_VERDICT_MAPLESS)
		__atomic_store_n(&enx_hints.mapless, 1, __ATOMIC_RELAXED);
	return walk->verdict;
}

/* Completes the registers in a wrapper's frame, as they will be on return. */
static inline struct enx_walk walk_from_wrapper(uint64_t *regs, uint32_t index)
{
	uint64_t *top = regs + (ENX_FRAME_SIZE - ENX_FRAME_REGS) / 8;

	regs[ENX_RIP] = *top;
	regs[ENX_RSP] = (uint64_t)(top + 1);
	return (struct enx_walk){ .space = &enx_tables.space,
				  .regs = regs,
				  .wrapper = enx_tables.targets[index].name };
}

/* With no nonce to withhold, the wrapper has to act on the verdict itself. */
static __attribute__((noinline)) void validate_alone(uint64_t *regs,
						     uint32_t index, int number)
{
	struct enx_walk walk = walk_from_wrapper(regs, index);

	walk.stack = enx_stacks_own(regs[ENX_RSP]);
	if (judge(&walk) == FAILED)
		enx_report_violation(&walk, number);
}

struct enx_route enx_gate_choose(uint64_t *regs, uint32_t index)
{
	const struct enx_wrapper *wrapper = &enx_wrappers[index];
	const struct enx_target *target = &enx_tables.targets[index];
	int number = wrapper->number;

	if (wrapper->hook && !enx_early())
		number = wrapper->hook(regs);
	if (!__atomic_load_n(&enx_tables.status.active, __ATOMIC_ACQUIRE)) {
		enx_tables.looked_up_early |= index == ENX_WRAPPER_dlsym ||
					      index == ENX_WRAPPER_dlvsym;
		return (struct enx_route){ (uint64_t)enx_wrappers_next(
						   wrapper->name,
						   wrapper->version),
					   0 };
	}
	if (target->authorises && !enx_is_sandboxed())
		return (struct enx_route){ 0, number };
	if (number != ENX_NO_CALL && !enx_needs_nonces())
		validate_alone(regs, index, number);
	return (struct enx_route){ target->address, 0 };
}

struct enx_route enx_gate_validate(uint64_t *regs, uint32_t index,
				   uint64_t number, uint64_t root,
				   uint64_t stack_end)
{
	struct enx_route route = { 0, FAILED };
	struct enx_walk walk;

	/* Whoever jumps to the authorisation picks these two freely. */
	if (index >= ENX_WRAPPER_COUNT)
		index = 0;
	route.target = enx_tables.targets[index].address;
	if (!root || !enx_tables.targets[index].authorises ||
	    number != (uint64_t)enx_wrappers[index].number)
		return route;

	walk = walk_from_wrapper(regs, index);
	walk.root = root;
	walk.stack = (struct enx_range){ (uint64_t)regs, stack_end };
	route.detail = judge(&walk);
	return route;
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
	answer->report_size = text.length;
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
		.stack = { answer->sp - ENX_RED_ZONE, answer->stack_end },
	};
	int verdict;

	regs[ENX_RIP] = answer->ip;
	regs[ENX_RSP] = answer->sp;
	enx_sandbox_notice((int)answer->number, regs[ENX_RDI], regs[ENX_RSI],
			   regs[ENX_RDX]);
	verdict = judge(&walk);
	if (verdict == FAILED) {
		verdict = ENX_VERDICT_FAILED;
		attach_report(&walk, answer);
	}
	return (uint64_t)(answer->nonce | verdict) << 32 | answer->number;
}
