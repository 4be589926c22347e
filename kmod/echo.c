// SPDX-License-Identifier: GPL-2.0-only
#include "echo.h"

#include "shield.h"
#include "violation.h"

#define PATIENCE HZ
/* Fetch the line, look at the file, wait for it and write. */
#define MAX_CALLS 4
#define STDERR 2

struct enx_echo {
	struct pt_regs regs; /* at the violation */
	/* The task outlives the timer, which it stops before it ends. */
	struct task_struct *task;
	struct timer_list timer;
	bool fatal;
	int calls, length;
	char line[ENX_LINE_SIZE];
};

static bool is_overdue(const struct enx_process *process)
{
	unsigned long deadline = READ_ONCE(process->echo_deadline);

	return deadline && time_after(jiffies, deadline);
}

/* The thread may be blocked in its write, or may never make another call. */
static void on_deadline(struct timer_list *timer)
{
	struct enx_echo *echo = container_of(timer, struct enx_echo, timer);

	if (echo->fatal) {
		send_sig(SIGKILL, echo->task, 1);
		return;
	}
	/* Interrupts the call with no signal. Its restart ends the echo. */
	set_tsk_thread_flag(echo->task, TIF_NOTIFY_SIGNAL);
	wake_up_process(echo->task);
}

int enx_echo_reserve(struct enx_call *call, bool fatal)
{
	struct enx_process *process = call->process;

	/* The program's own filter might not allow the calls. */
	if (READ_ONCE(current->seccomp.filter) != process->image.filter ||
	    current->seccomp.mode != process->image.filter_mode ||
	    !user_64bit_mode(call->regs))
		return -EPERM;
	if (cmpxchg(&process->echo_deadline, 0, (jiffies + PATIENCE) | 1))
		return is_overdue(process) ? -EBUSY : -EAGAIN;
	call->thread->echo = enx_alloc(sizeof(struct enx_echo));
	if (!call->thread->echo) {
		WRITE_ONCE(process->echo_deadline, 0);
		return -ENOMEM;
	}
	if (fatal) {
		WRITE_ONCE(process->doomed, current->signal);
		enx_process_changed(process);
	}
	return 0;
}

enum enx_outcome enx_echo_begin(struct enx_call *call,
				const struct enx_finding *finding)
{
	struct enx_echo *echo = call->thread->echo;

	enx_shield_raise(call->thread, call->regs, true);
	echo->regs = *call->regs;
	echo->fatal = finding->fatal;
	echo->task = current;
	timer_setup(&echo->timer, on_deadline, 0);
	mod_timer(&echo->timer, READ_ONCE(call->process->echo_deadline) + 1);
	echo->length = enx_describe_line(echo->line, call, finding,
					 task_tgid_vnr(current));
	return enx_call_enter(call->regs, call->setup->echo,
			      call->setup->echo_sp);
}

void enx_echo_release(struct enx_thread *thread)
{
	if (!thread->echo)
		return;
	timer_delete_sync(&thread->echo->timer);
	/* A thread that ends while it echoes must not save its process. */
	if (thread->echo->fatal)
		send_sig(SIGKILL, current, 1);
	kfree(thread->echo);
	thread->echo = NULL;
	WRITE_ONCE(thread->process->doomed, NULL);
	smp_store_release(&thread->process->echo_deadline, 0);
}

static enum enx_outcome finish(struct enx_call *call)
{
	struct enx_thread *thread = call->thread;

	if (thread->echo->fatal)
		return enx_violation_kill(call->regs);
	*call->regs = thread->echo->regs;
	enx_echo_release(thread);
	enx_shield_raise(thread, call->regs, false);
	return enx_call_replay(call->regs);
}

enum enx_outcome enx_echo_check(struct enx_call *call)
{
	struct enx_echo *echo = call->thread->echo;
	struct pt_regs *regs = call->regs;

	if (in_ia32_syscall() || regs->ip != call->setup->raw_site ||
	    ++echo->calls > MAX_CALLS || is_overdue(call->process))
		return finish(call);
	if (regs->orig_ax == ENX_REQUEST && regs->si == ENX_OP_FETCH)
		return enx_call_answer(
			regs,
			enx_user_write(regs->dx, echo->line, echo->length) ?
				echo->length :
				-EFAULT);
	if (call->number == __NR_ppoll ||
	    (call->number == __NR_newfstatat && regs->di == STDERR) ||
	    (call->number == __NR_write && regs->di == STDERR &&
	     regs->dx == echo->length))
		return ENX_PASS;
	return finish(call);
}

enum enx_outcome enx_echo_hold(struct enx_call *call)
{
	if (likely(READ_ONCE(call->process->doomed) != current->signal))
		return ENX_PASS;
	if (is_overdue(call->process))
		return enx_violation_kill(call->regs);
	enx_shield_raise(call->thread, call->regs, true);
	return enx_call_replay(call->regs);
}
