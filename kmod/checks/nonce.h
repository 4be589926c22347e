/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The nonce check: a guarded call runs only with the nonce that the module
 * issued for it. A wrapper asks for one before its call (the wrapper path). A
 * call that has none is cancelled, and the thread is sent with a new nonce to
 * the gate, which walks the stack and makes the call again (the redirect path).
 */
#ifndef KMOD_NONCE_H
#define KMOD_NONCE_H

#include "kmod/call/call.h"
#include <linux/nospec.h>
#include <linux/prctl.h>

#include "kmod/base/random.h"

/* What other checks ask of a call's nonce. */
struct enx_nonce_terms {
	bool other_arguments; /* it was issued for others, so it is void */
	bool redirect_only; /* a wrapper's nonce will not do */
	u32 check; /* that a violation is reported under */
};

extern DECLARE_BITMAP(enx_guarded_calls, ENX_FLOW_CALLS);

int enx_nonce_start(void);
void enx_nonce_stop(void);

/* ENX_OP_AUTHORISE. */
enum enx_outcome enx_nonce_authorise(struct enx_call *call);
/* Passes a call that has its nonce, and sets `verdict`. Redirects any other. */
enum enx_outcome enx_nonce_check(struct enx_call *call,
				 struct enx_nonce_terms terms);
/* Issues a nonce for a call on `stack`, and sends the thread to the gate. */
enum enx_outcome enx_nonce_redirect(struct enx_call *call,
				    struct enx_range stack);

/* Whether such a call is guarded whatever its arguments. */
static inline bool enx_nonce_guards_number(u32 number)
{
	return number < ENX_FLOW_CALLS &&
	       test_bit(array_index_nospec(number, ENX_FLOW_CALLS),
			enx_guarded_calls);
}

static inline bool enx_nonce_guards(const struct enx_call *call)
{
	/*
	 * The gate has to see a filter go in, or the library would trip it. And
	 * new bounds for the heap let brk unmap anything.
	 */
	if (call->number == __NR_prctl)
		return (u32)call->regs->di == PR_SET_SECCOMP ||
		       (u32)call->regs->di == PR_SET_MM;
	return enx_nonce_guards_number(call->number);
}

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

/* Whether a redirected call has come back from where it was cancelled. */
static inline bool enx_nonce_is_back(const struct enx_nonce *nonce,
				     const struct pt_regs *regs)
{
	return regs->ip == nonce->ip && regs->sp == nonce->sp;
}

/* Whether the call is made near enough below the wrapper that got the nonce. */
static inline bool enx_nonce_reaches(const struct enx_nonce *nonce,
				     const struct pt_regs *regs)
{
	return nonce->sp - regs->sp <= ENX_NONCE_REACH;
}

#endif
