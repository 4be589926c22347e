/* SPDX-License-Identifier: GPL-2.0-only */
/* What becomes of each system call of an enrolled thread. */
#ifndef KMOD_CHECK_H
#define KMOD_CHECK_H

#include <linux/nospec.h>

#include "flow.h"

void enx_check(struct enx_thread *thread, struct pt_regs *regs);
/* Whether enx_check() does no more for this number than enx_check_quickly(). */
bool enx_check_is_plain(const struct enx_process *process, u32 number);

static __always_inline bool enx_check_by_pins(struct enx_thread *thread,
					      const struct enx_pins *pins,
					      u64 ip, u32 number)
{
	if (!pins || !test_bit(number, pins->plain) ||
	    !enx_pins_have(pins, ENX_PIN(ip, number)))
		return false;
	if (!pins->flow[0])
		return true;
	if (!enx_flow_allows(pins, thread->progress.state, number))
		return false;
	thread->progress.ip = ip;
	thread->progress.state = number;
	return true;
}

/* The usual call: a plain one from libc. This can only pass it. */
static __always_inline bool enx_check_quickly(struct enx_thread *thread,
					      const struct pt_regs *regs)
{
	const struct enx_process *process = thread->process;
	const struct enx_range *libc = &process->image.hot[ENX_LIBC];
	u64 number = regs->orig_ax, ip = regs->ip;
	bool passes;

	if (number >= NR_syscalls || in_ia32_syscall() ||
	    ip - ENX_SYSCALL_SIZE < libc->start || ip > libc->end ||
	    thread->echo || thread->pardon.steps || thread->shield.up ||
	    READ_ONCE(process->doomed) || READ_ONCE(process->facts.suspect))
		return false;
	rcu_read_lock_sched();
	passes = enx_check_by_pins(thread, rcu_dereference_sched(process->pins),
				   ip, array_index_nospec(number, NR_syscalls));
	rcu_read_unlock_sched();
	if (!passes)
		return false;
	thread->nonce.way = ENX_NO_NONCE;
	thread->updating = false;
	thread->entered = true;
	thread->last_ip = ip;
	return true;
}

#endif
