// SPDX-License-Identifier: GPL-2.0-only
#include "flow.h"

#include <asm/sigframe.h>
#include <linux/workqueue.h>

#include "kmod/memory/unlisted.h"
#include "kmod/base/tracepoints.h"
#include "kmod/report/relax.h"
#include "kmod/report/violation.h"

static_assert(NR_syscalls <= ENX_FLOW_FREE);

/*
 * A call that a seccomp filter answers never reaches sys_enter, but it does
 * reach sys_exit. That is how the check learns that it has missed a step.
 */
static void on_return(void *unused, struct pt_regs *regs, long result)
{
	struct enx_thread *thread = enx_thread_current();

	if (!thread)
		return;
	if (!thread->entered || (!thread->watched && current->seccomp.mode))
		enx_flow_lose(thread);
	thread->entered = false;
	thread->watched = true;
}

/* Every task pays for this probe, so it waits until some process needs it. */
static struct enx_probe probe = ENX_PROBE(sys_exit, on_return);
static bool attached;

static void attach(struct work_struct *work)
{
	if (!attached)
		WRITE_ONCE(attached, !enx_tracepoints_attach(&probe, 1));
}

static DECLARE_WORK(attaching, attach);

void enx_flow_expect_filter(const struct enx_process *process)
{
	if (process->image.setup.checks & ENX_CHECK_FLOW &&
	    !READ_ONCE(attached))
		schedule_work(&attaching);
}

void enx_flow_stop(void)
{
	cancel_work_sync(&attaching);
	if (attached)
		enx_tracepoints_detach(&probe, 1);
}

int enx_flow_read(struct enx_process *process, struct enx_pins *pins,
		  u64 address)
{
	if (!enx_user_read(&pins->learning,
			   address + offsetof(struct enx_flow, learning),
			   sizeof(pins->learning)))
		return -EFAULT;
	for (u32 i = 0; i < ENX_FLOW_PAGES; i++) {
		pins->flow[i] = enx_alloc(PAGE_SIZE);
		if (!pins->flow[i])
			return -ENOMEM;
		if (!enx_user_read(pins->flow[i], address + i * PAGE_SIZE,
				   PAGE_SIZE))
			return -EFAULT;
	}
	if (current->seccomp.mode)
		enx_flow_expect_filter(process);
	return 0;
}

/*
 * The order leaves out the library's own calls, those that the kernel adds, and
 * those that the policy allows anywhere.
 */
static bool does_not_count(const struct enx_call *call,
			   const struct enx_pins *pins, u32 number)
{
	return call->regs->ip == call->setup->raw_site ||
	       number == __NR_restart_syscall || number == __NR_rt_sigreturn ||
	       enx_flow_allows(pins, ENX_FLOW_FREE, number);
}

/*
 * The order says nothing of a call that is not pinned or not in the table, or
 * if a seccomp filter may have hidden the call before it.
 */
static bool is_beyond(const struct enx_call *call, const struct enx_pins *pins,
		      u32 number, bool pinned)
{
	return !pinned || !test_bit(number, pins->table) ||
	       (current->seccomp.mode && !call->thread->watched);
}

static enum enx_outcome learn(const struct enx_call *call,
			      const struct enx_pins *pins, u32 number)
{
	u64 mark = pins->learning +
		   call->thread->position.state * ENX_FLOW_CALLS + number;

	return enx_user_write(mark, "\1", 1) ? ENX_PASS :
					       enx_call_touch(call, mark);
}

enum enx_outcome enx_flow_judge(struct enx_call *call,
				const struct enx_pins *pins, u32 number,
				bool pinned)
{
	struct enx_flow_position *position = &call->thread->position;
	enum enx_outcome outcome = ENX_PASS;
	u64 ip = call->regs->ip;
	int beyond;

	/* A call that restarts, or comes back from the gate, is the same step.
	 */
	if (does_not_count(call, pins, number) ||
	    (position->state == number && position->ip == ip))
		return ENX_PASS;
	beyond = is_beyond(call, pins, number, pinned);
	if (!beyond && pins->learning) {
		outcome = learn(call, pins, number);
	} else if (!beyond && position->state != ENX_FLOW_ANY) {
		beyond = enx_table_is_lifted_for(call, pins);
		if (beyond < 0)
			return enx_call_replay(call->regs);
		if (!beyond)
			outcome = enx_violation_of_order(call, position->state);
	}
	if (!outcome && !pins->learning && (beyond || position->lost))
		outcome =
			enx_relax(call, ENX_STEP_FLOW, ENX_RELAX_UNKNOWN_ORDER);
	if (outcome)
		return outcome;
	if (beyond) {
		enx_flow_lose(call->thread);
		return ENX_PASS;
	}
	*position = (struct enx_flow_position){ ip, number };
	/* If the call is redirected, this step is not taken again to count it.
	 */
	enx_relax_count(call, ENX_RELAXED(UNKNOWN_ORDER));
	return ENX_PASS;
}

void enx_flow_resume(struct enx_call *call, const struct enx_signal *signal)
{
	u64 ip = 0;

	if (!signal) {
		enx_flow_lose(call->thread);
		return;
	}
	if (!(call->setup->checks & ENX_CHECK_FLOW))
		return;
	enx_user_read(&ip,
		      signal->frame +
			      offsetof(struct rt_sigframe, uc.uc_mcontext.ip),
		      sizeof(ip));
	call->thread->position = signal->position;
	/*
	 * A handler may send the thread somewhere else. One instruction back is
	 * no such case: the kernel restarts a call after `signal` was recorded.
	 */
	if (ip != signal->ip && ip != signal->ip - ENX_SYSCALL_SIZE)
		enx_flow_lose(call->thread);
}
