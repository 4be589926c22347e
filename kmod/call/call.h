/* SPDX-License-Identifier: GPL-2.0-only */
/* A system call of an enrolled thread, and what a probe can do with it. */
#ifndef KMOD_CALL_H
#define KMOD_CALL_H

#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>
#include <linux/unistd.h>

#include "kmod/base/user-memory.h"
#include "kmod/state/state.h"

#define ENX_SYSCALL_SIZE 2 /* of the instruction */

enum enx_outcome {
	ENX_PASS, /* no objection so far */
	ENX_ANSWERED, /* cancelled, with a result */
	ENX_DIVERTED, /* cancelled: it comes again, or the process dies */
};

/* The stages of checking. In audit mode, each reports a call only once. */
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
	/* How the thread got the nonce that this call has used up, if any. */
	enum enx_path path;
	u32 verdict; /* the ENX_VERDICT_* bits, if that nonce was valid */
	u32 relaxed; /* the set of relaxations that it has needed so far */
	bool keeps_gate_stack;
	bool allowed_code; /* its object is not trusted, but exempt */
};

static inline struct enx_call enx_call_of(struct enx_thread *thread,
					  struct pt_regs *regs)
{
	return (struct enx_call){
		.regs = regs,
		.thread = thread,
		.process = thread->process,
		.setup = &thread->process->image.setup,
		.number = regs->orig_ax,
		.path = thread->nonce.path,
	};
}

/* Cancels the call: the kernel skips a call whose number is -1. */
static inline enum enx_outcome enx_call_answer(struct pt_regs *regs,
					       long result)
{
	regs->orig_ax = -1;
	regs->ax = result;
	return ENX_ANSWERED;
}

/* Cancels the call, and resumes the thread at `ip` with rax as it was. */
static inline enum enx_outcome enx_call_divert(struct pt_regs *regs, u64 ip)
{
	regs->ax = regs->orig_ax;
	regs->orig_ax = -1;
	regs->ip = ip;
	return ENX_DIVERTED;
}

/* Has the thread make the call again. This is how a probe waits for a lock. */
static inline enum enx_outcome enx_call_replay(struct pt_regs *regs)
{
	return enx_call_divert(regs, regs->ip - ENX_SYSCALL_SIZE);
}

/* Before the registers are changed to send the thread into the library. */
static inline void enx_call_begin_detour(const struct enx_call *call)
{
	call->thread->on_detour = true;
	call->thread->cancelled = *call->regs;
}

/* Has the thread fault in a page that a probe cannot write, and call again. */
static inline enum enx_outcome enx_call_touch(const struct enx_call *call,
					      u64 address)
{
	enx_call_begin_detour(call);
	call->regs->cx = call->regs->ip;
	call->regs->r11 = address;
	return enx_call_divert(call->regs, call->setup->touch);
}

/*
 * Sends the thread to a function of the library, with the flags that C code
 * expects. A tracer sees a call that restarts.
 */
static inline enum enx_outcome enx_call_enter(struct pt_regs *regs, u64 ip,
					      u64 sp)
{
	enx_call_divert(regs, ip);
	regs->ax = -ERESTARTNOINTR;
	regs->sp = sp;
	regs->flags &= ~(X86_EFLAGS_DF | X86_EFLAGS_AC);
	/* These let the kernel return by sysret, which is faster than iret. */
	regs->cx = ip;
	regs->r11 = regs->flags;
	return ENX_DIVERTED;
}

static inline enum enx_outcome enx_call_kill(struct pt_regs *regs)
{
	/* The signal alone would let the call run first. */
	enx_call_answer(regs, -EPERM);
	send_sig(SIGKILL, current, 1);
	return ENX_DIVERTED;
}

static inline bool enx_call_is_by_loader(const struct enx_call *call)
{
	return enx_range_holds(call->process->image.hot[ENX_LOADER],
			       call->regs->ip);
}

#endif
