/* SPDX-License-Identifier: GPL-2.0-only */
/* The nonce check: both ways into the gate, and the way back out. */
#ifndef KMOD_NONCE_H
#define KMOD_NONCE_H

#include <enx/arguments.h>

#include "kmod/call/call.h"
#include "kmod/base/random.h"

extern struct enx_binding enx_bindings[ENX_FLOW_CALLS];

int enx_nonce_start(void);
void enx_nonce_stop(void);

bool enx_nonce_guards(const struct enx_call *call);
/* Whatever its arguments, and in any process. */
bool enx_nonce_is_guarded(u32 number);
int enx_nonce_pick(struct enx_process *process, u64 address);
/* ENX_OP_AUTHORISE. */
enum enx_outcome enx_nonce_authorise(struct enx_call *call);
enum enx_outcome enx_nonce_check(struct enx_call *call);
/* The enx_arguments_digest() of a call. */
u32 enx_nonce_digest(u32 number, const struct pt_regs *regs);

/* Answers an ENX_OP_AUTHORISE. */
static __always_inline enum enx_outcome
enx_nonce_issue(struct enx_thread *thread, struct pt_regs *regs, u64 stack_end)
{
	struct enx_nonce *nonce = &thread->nonce;

	nonce->value = enx_random_word() & ~(u64)ENX_VERDICT_MASK;
	nonce->path = ENX_WRAPPER_PATH;
	nonce->number = regs->dx;
	nonce->by_digest = !enx_process_is_extended(thread->process);
	nonce->arguments[0] = regs->r10;
	nonce->arguments[1] = regs->r8;
	nonce->arguments[2] = regs->r9;
	nonce->arguments[3] = upper_32_bits(regs->dx);
	nonce->sp = regs->sp;
	regs->r8 = thread->root;
	regs->r9 = stack_end;
	return enx_call_answer(regs, nonce->value);
}

static inline bool enx_nonce_matches(const struct enx_nonce *nonce, u32 number,
				     u64 value)
{
	return number == nonce->number && value == nonce->value;
}

/* For one from the first way. */
static inline bool enx_nonce_reaches(const struct enx_nonce *nonce,
				     const struct pt_regs *regs)
{
	return nonce->sp - regs->sp <= ENX_NONCE_REACH;
}

#endif
