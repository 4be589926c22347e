/* SPDX-License-Identifier: GPL-2.0-only */
/* A system call of an enrolled thread, and what a probe can do with it. */
#ifndef KMOD_CALL_H
#define KMOD_CALL_H

#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <linux/unistd.h>

#include "kmod/state/state.h"

#define ENX_SYSCALL_SIZE 2 /* of the instruction */

enum enx_outcome {
	ENX_PASS, /* no objection so far */
	ENX_ANSWERED, /* cancelled, with a result */
	ENX_DIVERTED, /* cancelled: it comes again, or the process dies */
};

/* Each reports a call once. */
enum enx_step {
	ENX_STEP_ENTRY = 0x01,
	ENX_STEP_ORIGIN = 0x02,
	ENX_STEP_MEMORY = 0x04,
	ENX_STEP_SIGRETURN = 0x08,
	ENX_STEP_GUARD = 0x10,
	ENX_STEP_PIN = 0x20,
	ENX_STEP_TABLE = 0x40,
	ENX_STEP_FLOW = 0x80,
	ENX_STEP_SEAL = 0x100,
};

struct enx_call {
	struct pt_regs *regs;
	struct enx_thread *thread;
	struct enx_process *process;
	const struct enx_enrolment *setup;
	u32 number;
	u32 reported; /* enum enx_step */
	/* What the thread held. It holds it no more. */
	enum enx_path path;
	u32 relaxed; /* the set of relaxations that it has needed so far */
	bool keeps_gate_stack;
};

static inline enum enx_outcome enx_call_answer(struct pt_regs *regs,
					       long result)
{
	regs->orig_ax = -1;
	regs->ax = result;
	return ENX_ANSWERED;
}

static inline enum enx_outcome enx_call_divert(struct pt_regs *regs, u64 ip)
{
	regs->ax = regs->orig_ax;
	regs->orig_ax = -1;
	regs->ip = ip;
	return ENX_DIVERTED;
}

static inline enum enx_outcome enx_call_replay(struct pt_regs *regs)
{
	return enx_call_divert(regs, regs->ip - ENX_SYSCALL_SIZE);
}

/* Has the thread fault in a page that a probe cannot write, and call again. */
static inline enum enx_outcome enx_call_touch(const struct enx_call *call,
					      u64 address)
{
	call->regs->cx = call->regs->ip;
	call->regs->r11 = address;
	return enx_call_divert(call->regs, call->setup->touch);
}

/* Sends the thread to compiled code. A tracer sees a call that restarts. */
static inline enum enx_outcome enx_call_enter(struct pt_regs *regs, u64 ip,
					      u64 sp)
{
	enx_call_divert(regs, ip);
	regs->ax = -ERESTARTNOINTR;
	regs->sp = sp;
	regs->flags &= ~(X86_EFLAGS_DF | X86_EFLAGS_AC);
	return ENX_DIVERTED;
}

/* These fail rather than fault. */
static inline bool enx_user_read(void *to, u64 from, size_t size)
{
	return !copy_from_user_nofault(to, u64_to_user_ptr(from), size);
}

/* 0 if it cannot be read. */
static inline u64 enx_user_word(u64 address)
{
	u64 word;

	pagefault_disable();
	get_user(word, (const u64 __user *)u64_to_user_ptr(address));
	pagefault_enable();
	return word;
}

/* Likewise. */
static inline u32 enx_user_half_word(u64 address)
{
	u32 half;

	pagefault_disable();
	get_user(half, (const u32 __user *)u64_to_user_ptr(address));
	pagefault_enable();
	return half;
}

static inline bool enx_user_write(u64 to, const void *from, size_t size)
{
	return !copy_to_user_nofault(u64_to_user_ptr(to), from, size);
}

#endif
