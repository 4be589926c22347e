// SPDX-License-Identifier: GPL-2.0-only
#include "gate-stack.h"

#include "signal-hold.h"

/* For the upper half of rax. No nonce has this value; it marks a second try. */
#define VOID_NONCE BIT_ULL(32)

static_assert(ENX_MAX_GATE_STACKS <= BITS_PER_LONG);

static struct enx_range extent_of(const struct enx_thread *thread)
{
	const struct enx_extension *extension =
		&thread->process->image.extension;
	u64 start =
		extension->stacks + thread->gate_stack * extension->stack_size;

	return (struct enx_range){ start, start + extension->stack_size };
}

/* The stack that the thread had last is tried first: its pages are cached. */
static bool take(struct enx_thread *thread)
{
	struct enx_process *process = thread->process;
	u32 count = process->image.extension.stack_count;

	for (u32 i = 0; i < count; i++) {
		if (!test_and_set_bit_lock(thread->gate_stack,
					   &process->lent_stacks))
			return true;
		thread->gate_stack = (thread->gate_stack + 1) % count;
	}
	return false;
}

u64 enx_gate_stack_lend(struct enx_call *call)
{
	struct enx_thread *thread = call->thread;

	if (!thread->on_gate_stack && !take(thread))
		return 0;
	thread->on_gate_stack = call->keeps_gate_stack = true;
	enx_call_begin_detour(call);
	/*
	 * A module cannot move a shadow stack's pointer, so such a thread must
	 * return from the gate's functions by itself.
	 */
	if (unlikely(enx_has_shadow_stack()))
		enx_signal_hold_begin(thread, call->regs, false);
	return extent_of(thread).end;
}

/* A probe cannot sleep, so the kernel runs sched_yield in the call's place. */
enum enx_outcome enx_gate_stack_wait(const struct enx_call *call)
{
	struct pt_regs *regs = call->regs;

	enx_call_begin_detour(call);
	regs->cx = regs->ip;
	regs->r11 = regs->orig_ax;
	regs->orig_ax = __NR_sched_yield;
	regs->ip = call->process->image.extension.retry;
	return ENX_DIVERTED;
}

void enx_gate_stack_release(struct enx_thread *thread)
{
	if (!thread->on_gate_stack)
		return;
	thread->on_gate_stack = false;
	clear_bit_unlock(thread->gate_stack, &thread->process->lent_stacks);
}

/*
 * The signal voids the nonce, so the gate's work is lost anyway. The handler
 * finds the thread on its own stack, about to make the call. glibc relies on
 * that from 2.41: it cancels a thread only if the signal comes there.
 */
void enx_gate_stack_abandon(struct enx_thread *thread)
{
	struct pt_regs *regs = current_pt_regs();
	unsigned long trap_flag = regs->flags & X86_EFLAGS_TF;

	/* On a gate stack it may be in glibc, and off it still in the gate. */
	if (thread->on_detour &&
	    (enx_range_holds(extent_of(thread), regs->sp) ||
	     enx_range_holds(thread->process->image.hot[ENX_LIBRARY],
			     regs->ip))) {
		*regs = thread->cancelled;
		regs->orig_ax = (u32)regs->orig_ax | VOID_NONCE;
		/* A debugger may have set or cleared it since. */
		regs->flags = (regs->flags & ~X86_EFLAGS_TF) | trap_flag;
		enx_call_replay(regs);
	}
	thread->on_detour = false;
	enx_gate_stack_release(thread);
}
