// SPDX-License-Identifier: GPL-2.0-only
#include "nonce.h"

#include <linux/mm.h>

#include <enx/guarded.h>

#include "kmod/call/binding.h"
#include "kmod/call/directory.h"
#include "kmod/call/gate-stack.h"
#include "kmod/call/signal-hold.h"
#include "kmod/call/signal-frames.h"
#include "kmod/call/stack-extent.h"
#include "kmod/call/uprobes.h"
#include "kmod/report/violation.h"

#define DELIVERIES_SIZE (ENX_MAX_DELIVERIES * sizeof(struct enx_delivery))

static_assert(sizeof(struct enx_answer) + DELIVERIES_SIZE <=
	      ENX_MIN_GATE_STACK / 2);

DECLARE_BITMAP(enx_guarded_calls, ENX_FLOW_CALLS) __ro_after_init;
/*
 * Where what follows an answer is put together. Too big for the kernel's stack.
 * kmemleak does not look in a module's __ro_after_init data, so the pointer is
 * not there.
 */
static struct enx_delivery __percpu *drafts __read_mostly;

int __init enx_nonce_start(void)
{
	for (u32 number = 0; number < ENX_FLOW_CALLS; number++)
		if (enx_guarded_name(number))
			__set_bit(number, enx_guarded_calls);
	drafts = __alloc_percpu(DELIVERIES_SIZE + ENX_DIRECTORY_SIZE,
				__alignof__(*drafts));
	return drafts ? 0 : -ENOMEM;
}

void enx_nonce_stop(void)
{
	free_percpu(drafts);
}

enum enx_outcome enx_nonce_authorise(struct enx_call *call)
{
	struct enx_thread *thread = call->thread;
	struct pt_regs *regs = call->regs;
	struct enx_range stack;

	if (!enx_stack_extent(thread, regs->sp, &stack))
		return enx_call_replay(regs);
	return enx_nonce_issue(
		thread, regs, enx_range_holds(stack, regs->sp) ? stack.end : 0);
}

/* What the call presents for the nonce that the thread held, or 0. */
static u64 presented(const struct enx_call *call)
{
	return call->path == ENX_WRAPPER_PATH ?
		       enx_user_word(call->thread->nonce.sp) :
		       upper_32_bits(call->regs->orig_ax);
}

static bool is_valid(const struct enx_call *call, struct enx_nonce_terms terms,
		     u64 word)
{
	const struct enx_nonce *nonce = &call->thread->nonce;
	const struct pt_regs *regs = call->regs;

	if (call->path == ENX_NO_NONCE || terms.other_arguments ||
	    !enx_nonce_matches(nonce, call->number,
			       word & ~(u64)ENX_VERDICT_MASK))
		return false;
	if (call->path == ENX_REDIRECT_PATH)
		return enx_nonce_is_back(nonce, regs);
	return (!(word & ENX_VERDICT_RELAXED) ||
		enx_process_is_extended(call->process)) &&
	       !terms.redirect_only && enx_nonce_reaches(nonce, regs) &&
	       enx_range_holds(call->process->image.hot[ENX_LIBC], regs->ip);
}

/* Has the thread fault in the first page of the answer that is missing. */
static enum enx_outcome touch(const struct enx_call *call, u64 address,
			      size_t size)
{
	u64 last = address + size - 1;

	while (address < last && enx_user_write(address, "", 1))
		address = min_t(u64, PAGE_ALIGN(address + 1), last);
	return enx_call_touch(call, address);
}

static u32 answer_flags(const struct enx_process *process)
{
	u32 flags =
		READ_ONCE(process->facts.sandboxed) ? ENX_ANSWER_SANDBOXED : 0;

	if (enx_process_is_extended(process) &&
	    READ_ONCE(process->facts.unlisted))
		flags |= ENX_ANSWER_UNLISTED;
	if (enx_process_is_extended(process) &&
	    READ_ONCE(process->facts.rerouted))
		flags |= ENX_ANSWER_REROUTED;
	return flags;
}

/* The frames that the kernel has made or changed. Their number, or -EAGAIN. */
static int describe_frames(const struct enx_call *call, u64 stack_end,
			   struct enx_delivery *found)
{
	int signals = enx_signal_frames_describe(
		call->thread, (struct enx_range){ call->regs->sp, stack_end },
		found);
	int probes = signals < 0 ?
			     signals :
			     enx_uprobes_describe(found + signals,
						  ENX_MAX_DELIVERIES - signals);

	return probes < 0 ? probes : signals + probes;
}

/*
 * Puts the answer at the top of a gate stack, and sends the thread there. The
 * `count` deliveries and the directory that follow it are in `more`.
 */
static __always_inline enum enx_outcome hand_over(struct enx_call *call,
						  struct enx_range stack,
						  int count, const void *more,
						  size_t more_size)
{
	bool extended = enx_process_is_extended(call->process);
	size_t size = sizeof(struct enx_answer) + more_size;
	struct enx_thread *thread = call->thread;
	struct enx_nonce *nonce = &thread->nonce;
	struct pt_regs *regs = call->regs;
	struct enx_answer answer;
	u64 top, address;

	top = extended ? enx_gate_stack_lend(call) : regs->sp - ENX_RED_ZONE;
	if (extended && !top)
		return enx_gate_stack_wait(call);
	address = round_down(top - size, 16);
	answer = (struct enx_answer){
		.flags = regs->flags,
		.ip = regs->ip,
		.sp = regs->sp,
		.root = thread->root,
		.stack_start = extended ? stack.start : 0,
		.stack_end = stack.end,
		.number = call->number,
		.nonce = enx_random_half_word() & ~ENX_VERDICT_MASK ?:
				 ENX_VERDICT_MASK + 1,
		.report_size = answer_flags(call->process),
		.delivery_count = count,
	};
	if (test_thread_flag(TIF_FORCED_TF))
		answer.flags &= ~X86_EFLAGS_TF;
	if (!enx_user_write_words(address, &answer, sizeof(answer)) ||
	    (more_size &&
	     !enx_user_write(address + sizeof(answer), more, more_size)))
		return touch(call, address, size);

	nonce->path = ENX_REDIRECT_PATH;
	nonce->number = call->number;
	nonce->by_digest = false;
	nonce->value = answer.nonce;
	nonce->ip = regs->ip;
	nonce->sp = regs->sp;
	nonce->answer = address;
	nonce->epoch = 0;
	enx_binding_read(call->number, regs, nonce->arguments);
	enx_tally(thread, sent_back);
	return enx_call_enter(regs, call->setup->gate, address);
}

static noinline enum enx_outcome hand_over_more(struct enx_call *call,
						struct enx_range stack)
{
	struct enx_delivery *more = get_cpu_ptr(drafts);
	int count = describe_frames(call, stack.end, more);
	enum enx_outcome outcome;

	if (count < 0) {
		outcome = enx_call_replay(call->regs);
	} else {
		size_t name =
			enx_directory_describe(call, (char *)&more[count]);

		outcome = hand_over(call, stack, count, more,
				    count * sizeof(*more) + name);
	}
	put_cpu_ptr(drafts);
	return outcome;
}

enum enx_outcome enx_nonce_redirect(struct enx_call *call,
				    struct enx_range stack)
{
	if (unlikely(call->thread->signal_count || enx_uprobes_are_pending() ||
		     enx_directory_is_wanted(call->process)))
		return hand_over_more(call, stack);
	return hand_over(call, stack, 0, NULL, 0);
}

static enum enx_outcome redirect(struct enx_call *call, u32 check)
{
	u64 sp = call->regs->sp;
	struct enx_range stack;

	if (!enx_stack_extent(call->thread, sp, &stack))
		return enx_call_replay(call->regs);
	/* The stack pointer can be past what the stack has grown to. */
	if (!enx_range_holds(stack, sp - 1) && !enx_range_holds(stack, sp) &&
	    !(stack.end && stack.end == call->thread->own_stack.end &&
	      stack.start - sp < rlimit(RLIMIT_STACK)))
		return enx_violation(call, ENX_STEP_GUARD, check, "no-stack");
	return enx_nonce_redirect(call, stack);
}

enum enx_outcome enx_nonce_check(struct enx_call *call,
				 struct enx_nonce_terms terms)
{
	bool again = upper_32_bits(call->regs->orig_ax) &&
		     call->regs->orig_ax != ENX_REQUEST;
	u64 word = presented(call);

	if (!is_valid(call, terms, word)) {
		if (again || (word && call->path == ENX_WRAPPER_PATH))
			enx_tally(call->thread, nonce_refused);
		/* A signal has voided one nonce, and the next might too. */
		if (again)
			enx_signal_hold_begin(call->thread, call->regs, false);
		return redirect(call, terms.check);
	}
	if (call->path == ENX_WRAPPER_PATH)
		enx_tally(call->thread, by_wrapper);
	call->verdict = word & ENX_VERDICT_MASK;
	return ENX_PASS;
}
