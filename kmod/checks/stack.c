// SPDX-License-Identifier: GPL-2.0-only
#include "stack.h"

#include <asm/sigframe.h>

#include "kmod/call/stack-extent.h"
#include "kmod/report/violation.h"

/* For a redirected call whose verdict has ENX_VERDICT_FAILED. */
static enum enx_outcome read_report(struct enx_call *call, u32 check)
{
	struct enx_answer answer = {};

	enx_user_read(&answer, call->thread->nonce.answer, sizeof(answer));
	if (answer.report_size == ENX_REPORT_RELAXED &&
	    enx_process_is_extended(call->process)) {
		call->relaxed |= answer.report;
		return ENX_PASS;
	}
	if (check)
		answer.report_size = ENX_REPORT(
			answer.report_size & (ENX_REPORT_ONLY | U16_MAX),
			check);
	return enx_violation_of_walk(call, call->number, answer.report,
				     answer.report_size);
}

enum enx_outcome enx_stack_check_verdict(struct enx_call *call, u32 check)
{
	if (call->path == ENX_WRAPPER_PATH) {
		if (call->verdict & ENX_VERDICT_RELAXED)
			call->relaxed |= enx_user_half_word(
				call->thread->nonce.sp + ENX_RELAXED_OFFSET);
	} else if (call->verdict & ENX_VERDICT_FAILED) {
		enum enx_outcome outcome = read_report(call, check);

		if (outcome)
			return outcome;
	}
	if (call->verdict & ENX_VERDICT_UNROOTED)
		enx_tally(call->thread, unrooted);
	/* An update is asked for from inside the object that it is to add. */
	if (call->verdict & ENX_VERDICT_MAPLESS &&
	    call->regs->ip != call->setup->update_site) {
		enx_count(mapless, 1);
		WRITE_ONCE(call->process->facts.walked_mapless, true);
	}
	return ENX_PASS;
}

static void note_rerouting(struct enx_call *call,
			   const struct enx_signal *signal)
{
	u64 sp = enx_user_word(signal->frame +
			       offsetof(struct rt_sigframe, uc.uc_mcontext.sp));

	if (sp && sp != signal->sp)
		WRITE_ONCE(call->process->facts.rerouted, true);
}

enum enx_outcome enx_stack_check_sigreturn(struct enx_call *call,
					   const struct enx_signal *signal)
{
	struct enx_range stack;

	if (signal) {
		note_rerouting(call, signal);
		return ENX_PASS;
	}
	if (!enx_stack_extent(call->thread, call->regs->sp, &stack))
		return enx_call_replay(call->regs);
	/* The kernel may have merged another stack into the thread's, above it.
	 */
	if (!enx_range_holds(stack, call->regs->sp) ||
	    (enx_range_holds(stack, call->thread->root - 1) &&
	     call->regs->sp < call->thread->root))
		return enx_violation(call, ENX_STEP_SIGRETURN, ENX_CHECK_STACK,
				     "no-delivery");
	/* A coroutine that a handler has left can go on in another thread. */
	if (call->setup->flags & ENX_ENROL_JIT)
		return enx_relax(call, ENX_STEP_SIGRETURN, ENX_RELAX_JIT);
	if (READ_ONCE(call->process->facts.exempts) & ENX_EXEMPT_SWITCHES)
		return enx_relax(call, ENX_STEP_SIGRETURN,
				 ENX_RELAX_SWITCHED_STACK);
	return enx_violation_of_switch(call, ENX_STEP_SIGRETURN, "no-delivery");
}
