// SPDX-License-Identifier: GPL-2.0-only
#include "nonce.h"

#include <linux/mm.h>
#include <linux/nospec.h>
#include <linux/prctl.h>

#include "kmod/base/counters.h"
#include "kmod/call/gate-stack.h"
#include "kmod/call/signal-hold.h"
#include "kmod/call/signal-frames.h"
#include "kmod/call/stack-extent.h"
#include "kmod/report/violation.h"

#define NUMBERS ENX_FLOW_CALLS
#define ANSWER_SIZE                  \
	(sizeof(struct enx_answer) + \
	 ENX_MAX_DELIVERIES * sizeof(struct enx_delivery))

#define PLACE(reg) (offsetof(struct pt_regs, reg) / sizeof(u64))

static_assert(ANSWER_SIZE <= ENX_MIN_GATE_STACK / 2);

static DECLARE_BITMAP(guarded, NUMBERS) __ro_after_init;
struct enx_binding enx_bindings[NUMBERS] __ro_after_init;
static struct enx_weights weights[NUMBERS] __ro_after_init;
DEFINE_PER_CPU(struct enx_random_pool, enx_random_pool);
/*
 * Where an answer is put together. Too big for the kernel's stack. kmemleak
 * does not look in a module's __ro_after_init data, so the pointer is not
 * there.
 */
static struct enx_answer __percpu *drafts __read_mostly;

int __init enx_nonce_start(void)
{
	static const u8 places[] = { PLACE(di), PLACE(si), PLACE(dx),
				     PLACE(r10), PLACE(r8) };

	for (u32 number = 0; number < NUMBERS; number++) {
		const char *kinds = enx_call_kinds(number);

		if (enx_guarded_name(number))
			__set_bit(number, guarded);
		enx_bindings[number] = enx_arguments_bind(kinds, places);
		weights[number] = enx_arguments_weigh(kinds);
	}
	drafts = __alloc_percpu(ANSWER_SIZE, __alignof__(*drafts));
	return drafts ? 0 : -ENOMEM;
}

void enx_nonce_stop(void)
{
	free_percpu(drafts);
}

static bool has(const unsigned long *calls, u32 number)
{
	return number < NUMBERS &&
	       test_bit(array_index_nospec(number, NUMBERS), calls);
}

static bool is_guarded(const struct enx_call *call)
{
	/*
	 * The gate has to see a filter go in, or the library would trip it. And
	 * new bounds for the heap let brk unmap anything.
	 */
	if (call->number == __NR_prctl)
		return (u32)call->regs->di == PR_SET_SECCOMP ||
		       (u32)call->regs->di == PR_SET_MM;
	return has(guarded, call->number);
}

static bool is_picked(const struct enx_call *call)
{
	return call->setup->checks & ENX_CHECK_MTD &&
	       has(call->process->image.picked, call->number);
}

bool enx_nonce_guards(const struct enx_call *call)
{
	return is_guarded(call) || is_picked(call);
}

bool enx_nonce_is_guarded(u32 number)
{
	return has(guarded, number);
}

int enx_nonce_pick(struct enx_process *process, u64 address)
{
	DECLARE_BITMAP(more, NUMBERS);

	if (rcu_access_pointer(process->pins))
		return -EBUSY;
	if (!enx_user_read(more, address, sizeof(more)))
		return -EFAULT;
	bitmap_or(process->image.picked, process->image.picked, more, NUMBERS);
	return 0;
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

static bool is_valid(const struct enx_call *call, u64 word)
{
	const struct enx_nonce *nonce = &call->thread->nonce;
	const struct pt_regs *regs = call->regs;

	if (call->path == ENX_NO_NONCE ||
	    !enx_nonce_matches(nonce, call->number,
			       word & ~(u64)ENX_VERDICT_MASK))
		return false;
	if (call->setup->checks & ENX_CHECK_ARGS &&
	    !enx_nonce_has_arguments(nonce, regs))
		return false;
	if (call->path == ENX_REDIRECT_PATH)
		return regs->ip == nonce->ip && regs->sp == nonce->sp;
	return (!(word & ENX_VERDICT_RELAXED) ||
		enx_process_is_extended(call->process)) &&
	       !is_picked(call) && enx_nonce_reaches(nonce, regs) &&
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
	return flags;
}

static enum enx_outcome hand_over(struct enx_call *call, struct enx_range stack,
				  struct enx_answer *answer)
{
	bool extended = enx_process_is_extended(call->process);
	struct enx_thread *thread = call->thread;
	struct pt_regs *regs = call->regs;
	int count = enx_signal_frames_describe(
		thread, (struct enx_range){ regs->sp, stack.end },
		answer->deliveries);
	size_t size = struct_size(answer, deliveries, count);
	u64 top, address;

	if (count < 0)
		return enx_call_replay(regs);
	top = extended ? enx_gate_stack_lend(call) : regs->sp - ENX_RED_ZONE;
	if (extended && !top)
		return enx_gate_stack_wait(call);
	address = round_down(top - size, 16);
	*answer = (struct enx_answer){
		.flags = regs->flags,
		.ip = regs->ip,
		.sp = regs->sp,
		.root = thread->root,
		.stack_start = extended ? stack.start : 0,
		.stack_end = stack.end,
		.number = call->number,
		.nonce = (u32)enx_random_word() & ~ENX_VERDICT_MASK ?:
				 ENX_VERDICT_MASK + 1,
		.report_size = answer_flags(call->process),
		.delivery_count = count,
	};
	if (test_thread_flag(TIF_FORCED_TF))
		answer->flags &= ~X86_EFLAGS_TF;
	if (!enx_user_write(address, answer, size))
		return touch(call, address, size);

	thread->nonce = (struct enx_nonce){ .path = ENX_REDIRECT_PATH,
					    .number = call->number,
					    .value = answer->nonce,
					    .ip = regs->ip,
					    .sp = regs->sp,
					    .answer = address };
	enx_nonce_read_arguments(call->number, regs, thread->nonce.arguments);
	enx_tally(thread, sent_back);
	return enx_call_enter(regs, call->setup->gate, address);
}

static enum enx_outcome redirect(struct enx_call *call)
{
	u64 sp = call->regs->sp;
	enum enx_outcome outcome;
	struct enx_range stack;

	if (!enx_stack_extent(call->thread, sp, &stack))
		return enx_call_replay(call->regs);
	/* The stack pointer can be past what the stack has grown to. */
	if (!enx_range_holds(stack, sp - 1) && !enx_range_holds(stack, sp) &&
	    !(stack.end && stack.end == call->thread->own_stack.end &&
	      stack.start - sp < rlimit(RLIMIT_STACK)))
		return enx_violation(call, ENX_STEP_GUARD,
				     is_picked(call) && !is_guarded(call) ?
					     ENX_CHECK_MTD :
					     ENX_CHECK_NONCE,
				     "no-stack");
	outcome = hand_over(call, stack, get_cpu_ptr(drafts));
	put_cpu_ptr(drafts);
	return outcome;
}

/* For an answer whose verdict has ENX_VERDICT_FAILED. */
static enum enx_outcome read_report(struct enx_call *call)
{
	struct enx_answer answer = {};

	enx_user_read(&answer, call->thread->nonce.answer, sizeof(answer));
	if (answer.report_size == ENX_REPORT_RELAXED &&
	    enx_process_is_extended(call->process)) {
		call->relaxed |= answer.report;
		return ENX_PASS;
	}
	/* But for mtd, the call would have passed unseen. */
	if (is_picked(call) && !is_guarded(call))
		answer.report_size = ENX_REPORT(
			answer.report_size & (ENX_REPORT_ONLY | U16_MAX),
			ENX_CHECK_MTD);
	return enx_violation_of_walk(call, call->number, answer.report,
				     answer.report_size);
}

enum enx_outcome enx_nonce_check(struct enx_call *call)
{
	bool again = upper_32_bits(call->regs->orig_ax) &&
		     call->regs->orig_ax != ENX_REQUEST;
	u64 word = presented(call);

	if (!is_valid(call, word)) {
		if (again || (word && call->path == ENX_WRAPPER_PATH))
			enx_tally(call->thread, nonce_refused);
		/* A signal came in between, and so might the next one. */
		if (again)
			enx_signal_hold_begin(call->thread, call->regs, false);
		return redirect(call);
	}
	if (call->path == ENX_WRAPPER_PATH) {
		enx_tally(call->thread, by_wrapper);
		if (word & ENX_VERDICT_RELAXED)
			call->relaxed |= enx_user_half_word(
				call->thread->nonce.sp + ENX_RELAXED_OFFSET);
	} else if (word & ENX_VERDICT_FAILED) {
		enum enx_outcome outcome = read_report(call);

		if (outcome)
			return outcome;
	}
	if (word & ENX_VERDICT_UNROOTED)
		enx_tally(call->thread, unrooted);
	/* An update is asked for from inside the object that it is to add. */
	if (word & ENX_VERDICT_MAPLESS &&
	    call->regs->ip != call->setup->update_site) {
		enx_count(mapless, 1);
		WRITE_ONCE(call->process->facts.walked_mapless, true);
	}
	return ENX_PASS;
}
