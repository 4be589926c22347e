// SPDX-License-Identifier: GPL-2.0-only
#include "dispatch.h"

#include <enx/guarded.h>

#include "kmod/call/gate-stack.h"
#include "kmod/call/signal-frames.h"
#include "kmod/call/signal-hold.h"
#include "kmod/call/uprobes.h"
#include "kmod/checks/args.h"
#include "kmod/checks/flow.h"
#include "kmod/checks/mtd.h"
#include "kmod/checks/nonce.h"
#include "kmod/checks/origin.h"
#include "kmod/checks/stack.h"
#include "kmod/memory/changes-fastpath.h"
#include "kmod/memory/changes.h"
#include "kmod/memory/trusted-code.h"
#include "kmod/memory/unlisted.h"
#include "kmod/report/relax.h"
#include "kmod/report/stderr-copy.h"
#include "policy.h"
#include "request.h"

/* Checks the nonce on the terms of the other checks, then the walk's verdict.
 */
static __always_inline enum enx_outcome require_nonce(struct enx_call *call)
{
	struct enx_nonce_terms terms;
	enum enx_outcome outcome;
	bool only_for_mtd;

	if (!(call->setup->checks & ENX_CHECK_NONCE) ||
	    call->thread->updating || call->reported & ENX_STEP_GUARD)
		return ENX_PASS;
	terms.other_arguments = !enx_args_match_nonce(call);
	terms.redirect_only = enx_mtd_has_picked(call);
	only_for_mtd = terms.redirect_only && !enx_nonce_guards(call);
	terms.check = only_for_mtd ? ENX_CHECK_MTD : ENX_CHECK_NONCE;
	outcome = enx_nonce_check(call, terms);
	if (outcome || !call->verdict)
		return outcome;
	return enx_stack_check_verdict(call, only_for_mtd ? ENX_CHECK_MTD : 0);
}

static enum enx_outcome check_sigreturn(struct enx_call *call)
{
	struct enx_signal signal;
	/* The handler's `ret` has popped the first word of the frame. */
	bool delivered = enx_signal_frames_take(call->thread,
						call->regs->sp - 8, &signal);

	enx_flow_resume(call, delivered ? &signal : NULL);
	return enx_stack_check_sigreturn(call, delivered ? &signal : NULL);
}

static __always_inline enum enx_outcome check_guarded(struct enx_call *call)
{
	struct enx_facts *facts = &call->process->facts;
	struct pt_regs *regs = call->regs;
	bool installs_filter =
		enx_installs_filter(call->number, regs->di, regs->si, regs->dx);
	enum enx_outcome outcome;

	if (installs_filter)
		WRITE_ONCE(facts->told_of_filter, true);
	outcome = require_nonce(call);
	if (outcome)
		return outcome;
	/* A call that restarts must not bring its spent nonce along. */
	regs->orig_ax = call->number;
	if (installs_filter) {
		WRITE_ONCE(facts->sandboxed, true);
		enx_flow_expect_filter(call->process);
	}
	return ENX_PASS;
}

static __always_inline enum enx_outcome run_checks(struct enx_call *call)
{
	struct pt_regs *regs = call->regs;
	enum enx_outcome outcome = ENX_PASS;

	if (unlikely(enx_origin_is_foreign(call->number)))
		return enx_origin_refuse_foreign(call);
	if (call->setup->checks & ENX_CHECK_ORIGIN)
		outcome = enx_origin_check_code(call);
	outcome = outcome ?: enx_memory_check(call);
	if (outcome)
		return outcome;

	/*
	 * ENX_OP_UPDATE is guarded. When it comes back from the gate, a nonce
	 * has replaced the upper half of ENX_REQUEST, so it is known by its
	 * site.
	 */
	if (call->number == __NR_brk && regs->ip == call->setup->update_site)
		return require_nonce(call) ?: enx_request_serve(call);
	if (enx_is_request(regs))
		return enx_request_serve(call);
	outcome = enx_policy_check(call) ?: enx_memory_note_ring(call);
	if (outcome)
		return outcome;
	if (call->number == __NR_rt_sigreturn)
		return check_sigreturn(call);
	if (enx_nonce_guards(call) || enx_mtd_has_picked(call))
		outcome = check_guarded(call);
	if (outcome)
		return outcome;
	if (call->number == __NR_mmap)
		return enx_code_note_mapping(call);
	return call->number == __NR_munmap ? enx_unlisted_note_unmapping(call) :
					     ENX_PASS;
}

enum enx_need enx_dispatch_need(const struct enx_process *process, u32 number)
{
	bool picked = test_bit(number, process->image.picked);

	if (number == __NR_rt_sigreturn || number == __NR_prctl ||
	    number == __NR_seccomp || picked)
		return ENX_NEEDS_ALL;
	if (enx_memory_can_be_plain(number))
		return enx_nonce_guards_number(number) ?
			       ENX_NEEDS_OTHER_PAGES_AND_NONCE :
			       ENX_NEEDS_OTHER_PAGES;
	if (enx_memory_watches(number))
		return enx_memory_is_write(number) ? ENX_NEEDS_OTHER_FILE :
						     ENX_NEEDS_ALL;
	return enx_nonce_guards_number(number) ? ENX_NEEDS_NONCE :
						 ENX_NEEDS_NOTHING;
}

/*
 * The kernel restarts these if a signal is pending when they begin. So the hold
 * lasts until the task has been made, or the restarts might never end.
 */
static bool makes_task(u32 number)
{
	return number == __NR_clone || number == __NR_clone3 ||
	       number == __NR_fork || number == __NR_vfork;
}

void enx_dispatch(struct enx_thread *thread, struct pt_regs *regs)
{
	struct enx_reported *earlier = &thread->reported;
	struct enx_call call = enx_call_of(thread, regs);
	enum enx_outcome outcome;

	/* The thread is left exactly as it was, even in the middle of the gate.
	 */
	if (unlikely(enx_uprobes_own(regs)))
		return;
	enx_count(checked_in_full, 1);
	thread->on_detour = false;
	thread->nonce.path = ENX_NO_NONCE;
	thread->entered = true;
	thread->epoch = 0;
	if (regs->ip != call.setup->raw_site)
		thread->updating = false;
	if (unlikely(thread->stderr_copy)) {
		enx_stderr_copy_check(&call);
		return;
	}
	if (unlikely(earlier->steps) && earlier->ip == regs->ip &&
	    earlier->sp == regs->sp && earlier->number == call.number)
		call.reported = earlier->steps;

	outcome = enx_stderr_copy_stall(&call) ?: run_checks(&call);
	if (thread->on_gate_stack && !call.keeps_gate_stack)
		enx_gate_stack_release(thread);
	if (outcome == ENX_DIVERTED)
		return;
	if (unlikely(call.relaxed))
		enx_relax_count(&call, call.relaxed);
	earlier->steps = 0;
	thread->last_ip = regs->ip;
	if (unlikely(thread->hold.active) &&
	    (outcome || !makes_task(call.number)))
		enx_signal_hold_end(thread, regs);
	if (!thread->stderr_copy && !thread->hold.active)
		thread->epoch = thread->cache.epoch ?: -1;
}
