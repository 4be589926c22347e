// SPDX-License-Identifier: GPL-2.0-only
#include "signal-hold.h"

#define UNBLOCKABLE (sigmask(SIGKILL) | sigmask(SIGSTOP))
/* The kernel kills a thread that faults while it blocks the signal. */
#define FAULTS                                                  \
	(sigmask(SIGSEGV) | sigmask(SIGBUS) | sigmask(SIGILL) | \
	 sigmask(SIGTRAP) | sigmask(SIGFPE) | sigmask(SIGSYS))

void enx_signal_hold_begin(struct enx_thread *thread, struct pt_regs *regs,
			   bool complete)
{
	struct enx_signal_hold *hold = &thread->hold;
	sigset_t mask;

	siginitsetinv(&mask, UNBLOCKABLE | (complete ? 0 : FAULTS));
	if (!hold->active) {
		*hold = (struct enx_signal_hold){ true, false,
						  current->blocked };
	}
	sigorsets(&mask, &mask, &hold->mask);
	sigprocmask(SIG_SETMASK, &mask, NULL);
	/* A debugger's trap flag raises no signal that the program sees. */
	if (regs->flags & X86_EFLAGS_TF && !test_thread_flag(TIF_FORCED_TF)) {
		hold->trap_flag = true;
		regs->flags &= ~X86_EFLAGS_TF;
	}
}

void enx_signal_hold_end(struct enx_thread *thread, struct pt_regs *regs)
{
	if (!thread->hold.active)
		return;
	thread->hold.active = false;
	sigprocmask(SIG_SETMASK, &thread->hold.mask, NULL);
	if (thread->hold.trap_flag)
		regs->flags |= X86_EFLAGS_TF;
}

void enx_signal_hold_end_locked(struct enx_thread *thread)
{
	if (!thread->hold.active)
		return;
	thread->hold.active = false;
	current->blocked = thread->hold.mask;
	recalc_sigpending();
}

void enx_signal_hold_spare(const struct enx_thread *parent,
			   struct task_struct *child)
{
	/* Only the child itself can change this, and it has not run. */
	struct sighand_struct *handlers =
		rcu_dereference_protected(child->sighand, true);

	if (!parent->hold.active)
		return;
	/* It works out what is pending when it first runs. */
	spin_lock_irq(&handlers->siglock);
	child->blocked = parent->hold.mask;
	spin_unlock_irq(&handlers->siglock);
}
