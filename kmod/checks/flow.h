/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The flow check: each system call of a thread must be one that can follow the
 * one before it. The policy holds that order as a matrix of bits.
 */
#ifndef KMOD_FLOW_H
#define KMOD_FLOW_H

#include "kmod/call/call.h"
#include "kmod/state/pins.h"
#include "kmod/report/violation.h"

/* Copies a struct enx_flow into pins that are not yet in use. */
int enx_flow_read(struct enx_process *process, struct enx_pins *pins,
		  u64 address);
/* The process has a seccomp filter, or is about to install one. */
void enx_flow_expect_filter(const struct enx_process *process);
void enx_flow_stop(void);

/* For rt_sigreturn. `signal` is NULL if no delivery matches the frame. */
void enx_flow_resume(struct enx_call *call, const struct enx_signal *signal);
/* The slow half of enx_flow_check(). */
enum enx_outcome enx_flow_judge(struct enx_call *call,
				const struct enx_pins *pins, u32 number,
				bool pinned);

/* Any call may follow start-up or the loading of an object. */
static inline void enx_flow_restart(struct enx_thread *thread)
{
	thread->position = (struct enx_flow_position){ .state = ENX_FLOW_ANY };
}

/* The same for a thread whose last step was not seen, which is a relaxation. */
static inline void enx_flow_lose(struct enx_thread *thread)
{
	thread->position = (struct enx_flow_position){ .state = ENX_FLOW_ANY,
						       .lost = true };
}

static inline bool enx_flow_allows(const struct enx_pins *pins, u32 state,
				   u32 number)
{
	return test_bit(state % ENX_FLOW_ROWS_PER_PAGE * ENX_FLOW_CALLS +
				number,
			pins->flow[state / ENX_FLOW_ROWS_PER_PAGE]);
}

static inline enum enx_outcome enx_flow_check(struct enx_call *call,
					      const struct enx_pins *pins,
					      u32 number, bool pinned)
{
	struct enx_flow_position *position = &call->thread->position;
	u64 ip = call->regs->ip;

	if (unlikely(!pins->flow[0]))
		return enx_relax(call, ENX_STEP_FLOW, ENX_RELAX_NO_FLOW);
	if (unlikely(!pinned ||
		     !enx_flow_allows(pins, position->state, number) ||
		     ip == call->setup->raw_site))
		return enx_flow_judge(call, pins, number, pinned);
	*position = (struct enx_flow_position){ ip, number };
	return ENX_PASS;
}

#endif
