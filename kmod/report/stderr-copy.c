// SPDX-License-Identifier: GPL-2.0-only
#include "stderr-copy.h"

#include "kmod/call/signal-hold.h"

#define TIME_LIMIT HZ
/* Fetch the line, look at the file, wait for it and write. */
#define MAX_CALLS 4
#define STDERR 2

struct enx_stderr_copy {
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
	unsigned long deadline = READ_ONCE(process->copy_deadline);

	return deadline && time_after(jiffies, deadline);
}

/* The thread may be blocked in its write, or may never make another call. */
static void on_deadline(struct timer_list *timer)
{
	struct enx_stderr_copy *copy =
		container_of(timer, struct enx_stderr_copy, timer);

	if (copy->fatal) {
		send_sig(SIGKILL, copy->task, 1);
		return;
	}
	/* Interrupts the call with no signal. Its restart ends the copy. */
	set_tsk_thread_flag(copy->task, TIF_NOTIFY_SIGNAL);
	wake_up_process(copy->task);
}

int enx_stderr_copy_reserve(struct enx_call *call, bool fatal)
{
	struct enx_process *process = call->process;

	/* The program's own filter might not allow the calls. */
	if (READ_ONCE(current->seccomp.filter) != process->image.filter ||
	    current->seccomp.mode != process->image.filter_mode ||
	    !user_64bit_mode(call->regs))
		return -EPERM;
	/* The copy can end in a nested call, which a shadow stack would keep.
	 */
	if (!fatal && enx_has_shadow_stack())
		return -EPERM;
	if (cmpxchg(&process->copy_deadline, 0, (jiffies + TIME_LIMIT) | 1))
		return is_overdue(process) ? -EBUSY : -EAGAIN;
	call->thread->stderr_copy = enx_alloc(sizeof(struct enx_stderr_copy));
	if (!call->thread->stderr_copy) {
		WRITE_ONCE(process->copy_deadline, 0);
		return -ENOMEM;
	}
	if (fatal) {
		WRITE_ONCE(process->dying, current->signal);
		enx_process_changed(process);
	}
	return 0;
}

enum enx_outcome enx_stderr_copy_begin(struct enx_call *call,
				       const struct enx_finding *finding)
{
	struct enx_stderr_copy *copy = call->thread->stderr_copy;

	enx_signal_hold_begin(call->thread, call->regs, true);
	copy->regs = *call->regs;
	copy->fatal = finding->fatal;
	copy->task = current;
	timer_setup(&copy->timer, on_deadline, 0);
	mod_timer(&copy->timer, READ_ONCE(call->process->copy_deadline) + 1);
	copy->length = enx_describe_line(copy->line, call, finding,
					 task_tgid_vnr(current));
	return enx_call_enter(call->regs, call->setup->echo,
			      call->setup->echo_sp);
}

void enx_stderr_copy_release(struct enx_thread *thread)
{
	if (!thread->stderr_copy)
		return;
	timer_delete_sync(&thread->stderr_copy->timer);
	/* A thread that ends during the copy must still take its process along.
	 */
	if (thread->stderr_copy->fatal)
		send_sig(SIGKILL, current, 1);
	kfree(thread->stderr_copy);
	thread->stderr_copy = NULL;
	WRITE_ONCE(thread->process->dying, NULL);
	smp_store_release(&thread->process->copy_deadline, 0);
}

static enum enx_outcome finish(struct enx_call *call)
{
	struct enx_thread *thread = call->thread;

	if (thread->stderr_copy->fatal)
		return enx_call_kill(call->regs);
	*call->regs = thread->stderr_copy->regs;
	enx_stderr_copy_release(thread);
	enx_signal_hold_begin(thread, call->regs, false);
	return enx_call_replay(call->regs);
}

enum enx_outcome enx_stderr_copy_check(struct enx_call *call)
{
	struct enx_stderr_copy *copy = call->thread->stderr_copy;
	struct pt_regs *regs = call->regs;

	if (in_ia32_syscall() || regs->ip != call->setup->raw_site ||
	    ++copy->calls > MAX_CALLS || is_overdue(call->process))
		return finish(call);
	if (regs->orig_ax == ENX_REQUEST && regs->si == ENX_OP_FETCH)
		return enx_call_answer(
			regs,
			enx_user_write(regs->dx, copy->line, copy->length) ?
				copy->length :
				-EFAULT);
	if (call->number == __NR_ppoll ||
	    (call->number == __NR_newfstatat && regs->di == STDERR) ||
	    (call->number == __NR_write && regs->di == STDERR &&
	     regs->dx == copy->length))
		return ENX_PASS;
	return finish(call);
}

enum enx_outcome enx_stderr_copy_stall(struct enx_call *call)
{
	if (likely(READ_ONCE(call->process->dying) != current->signal))
		return ENX_PASS;
	if (is_overdue(call->process))
		return enx_call_kill(call->regs);
	enx_signal_hold_begin(call->thread, call->regs, true);
	return enx_call_replay(call->regs);
}
