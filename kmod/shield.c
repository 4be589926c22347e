// SPDX-License-Identifier: GPL-2.0-only
#include "shield.h"

#define UNBLOCKABLE (sigmask(SIGKILL) | sigmask(SIGSTOP))
/* The kernel kills a thread that faults while it blocks the signal. */
#define FAULTS                                                  \
	(sigmask(SIGSEGV) | sigmask(SIGBUS) | sigmask(SIGILL) | \
	 sigmask(SIGTRAP) | sigmask(SIGFPE) | sigmask(SIGSYS))

void enx_shield_raise(struct enx_thread *thread, struct pt_regs *regs,
		      bool complete)
{
	struct enx_shield *shield = &thread->shield;
	sigset_t mask;

	siginitsetinv(&mask, UNBLOCKABLE | (complete ? 0 : FAULTS));
	if (!shield->up) {
		*shield = (struct enx_shield){ true, false, current->blocked };
	}
	sigorsets(&mask, &mask, &shield->mask);
	sigprocmask(SIG_SETMASK, &mask, NULL);
	/* A debugger's trap flag raises no signal that the program sees. */
	if (regs->flags & X86_EFLAGS_TF && !test_thread_flag(TIF_FORCED_TF)) {
		shield->trap_flag = true;
		regs->flags &= ~X86_EFLAGS_TF;
	}
}

void enx_shield_lower(struct enx_thread *thread, struct pt_regs *regs)
{
	if (!thread->shield.up)
		return;
	thread->shield.up = false;
	sigprocmask(SIG_SETMASK, &thread->shield.mask, NULL);
	if (thread->shield.trap_flag)
		regs->flags |= X86_EFLAGS_TF;
}

void enx_shield_lower_locked(struct enx_thread *thread)
{
	if (!thread->shield.up)
		return;
	thread->shield.up = false;
	current->blocked = thread->shield.mask;
	recalc_sigpending();
}

void enx_shield_spare(const struct enx_thread *parent,
		      struct task_struct *child)
{
	/* Only the child itself can change this, and it has not run. */
	struct sighand_struct *handlers =
		rcu_dereference_protected(child->sighand, true);

	if (!parent->shield.up)
		return;
	/* It works out what is pending when it first runs. */
	spin_lock_irq(&handlers->siglock);
	child->blocked = parent->shield.mask;
	spin_unlock_irq(&handlers->siglock);
}
