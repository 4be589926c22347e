// SPDX-License-Identifier: GPL-2.0-only
#include "probes.h"

#include <linux/binfmts.h>

#include "kmod/report/stderr-copy.h"
#include "kmod/checks/flow.h"
#include "kmod/call/gate-stack.h"
#include "kmod/checks/args.h"
#include "fastpath.h"
#include "kmod/call/signal-hold.h"
#include "kmod/call/signal-frames.h"
#include "kmod/base/tracepoints.h"
#include "kmod/state/unprotected.h"

static bool enrol_child(const struct enx_thread *parent,
			struct task_struct *task, unsigned long flags)
{
	struct enx_thread *child =
		enx_thread_child(parent, task, flags & CLONE_VM);

	if (!child)
		return false;
	child->updating = parent->updating;
	child->position = parent->position;
	child->entered = true;
	child->root = task_pt_regs(task)->sp;
	/* On its parent's stack, it has its parent's frames. */
	if (child->root == current_pt_regs()->sp) {
		child->root = parent->root;
		child->own_stack = parent->own_stack;
		if (!enx_signal_frames_inherit(child, parent)) {
			enx_thread_free(child);
			return false;
		}
	}
	enx_thread_publish(child);
	return true;
}

/* The task is complete and cannot fail, but has not run. */
static void on_new_task(void *unused, struct task_struct *task,
			enx_clone_flags flags)
{
	struct enx_thread *parent = enx_thread_current();

	if (!parent)
		return;
	enx_signal_hold_spare(parent, task);
	enx_signal_hold_end(parent, current_pt_regs());
	if (enrol_child(parent, task, flags))
		return;
	pr_warn_ratelimited(
		"enx: no memory for a child of pid %d, so it dies\n",
		task_tgid_nr(current));
	send_sig(SIGKILL, task, 1);
}

static void leave(void)
{
	struct enx_thread *thread = enx_thread_current();

	if (!thread)
		return;
	enx_stderr_copy_release(thread);
	enx_gate_stack_release(thread);
	enx_thread_free(thread);
}

static void on_exit(void *unused,
		    struct task_struct *task ENX_MORE_EXIT_ARGUMENTS)
{
	enx_unprotected_settle(false);
	leave();
}

static void on_exec(void *unused, struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *binary)
{
	struct enx_thread *thread = enx_thread_current();

	enx_unprotected_settle(false);
	if (!thread)
		return;
	if (enx_args_check_program(thread, binary->filename))
		enx_unprotected_expect(thread);
	leave();
}

/* Runs under the siglock, for signals that have no handler too. */
static void on_signal(void *unused, int signal, struct kernel_siginfo *info,
		      struct k_sigaction *action)
{
	struct enx_thread *thread = enx_thread_current();

	if (!thread || signal == SIGKILL || action->sa.sa_handler == SIG_DFL ||
	    action->sa.sa_handler == SIG_IGN)
		return;
	thread->nonce.path = ENX_NO_NONCE;
	thread->updating = false;
	enx_gate_stack_abandon(thread);
	enx_signal_hold_end_locked(thread);
	/* It may stand for a call that never reached us. */
	if (signal == SIGSYS)
		enx_flow_lose(thread);
	enx_signal_frames_record(thread, action);
	thread->position =
		(struct enx_flow_position){ .state = ENX_FLOW_HANDLER };
}

/* sys_enter is last: it lets processes enrol, and they need the others. */
static struct enx_probe probes[] = {
	ENX_PROBE(sched_process_exit, on_exit),
	ENX_PROBE(sched_process_exec, on_exec),
	ENX_PROBE(task_newtask, on_new_task),
	ENX_PROBE(signal_deliver, on_signal),
	ENX_PROBE(sys_enter, enx_fastpath_probe),
};

int enx_probes_start(void)
{
	return enx_tracepoints_attach(probes, ARRAY_SIZE(probes));
}

void enx_probes_stop(void)
{
	enx_tracepoints_detach(probes, ARRAY_SIZE(probes));
	enx_flow_stop();
	enx_unprotected_stop();
}
