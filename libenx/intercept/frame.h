/* SPDX-License-Identifier: MIT */
/*
 * One system call on its way through the gate of the `user` back end. gate.S
 * builds this, user/call.c judges it and says how it is to be made, and gate.S
 * makes it.
 */
#ifndef LIBENX_INTERCEPT_FRAME_H
#define LIBENX_INTERCEPT_FRAME_H

#include "libenx/base/gate-stacks.h"

/* Each gate stack has room for one of these at its top. */
#define ENX_USER_STACKS 32
#define ENX_USER_STACK_SIZE (ENX_GATE_STACKS_SIZE / ENX_USER_STACKS)

#define ENX_CALL_SP 56
#define ENX_CALL_IP 128
#define ENX_CALL_FLAGS 136
#define ENX_CALL_XMM15 144
#define ENX_CALL_HOW 160
#define ENX_CALL_BUSY 164
#define ENX_CALL_MADE 176
#define ENX_CALL_CANCEL 232
#define ENX_CALL_SIZE 336
/* A child with a stack of its own gets this much of the frame, on top of it. */
#define ENX_CALL_FOR_CHILD ENX_CALL_MADE

/* Bits of `how`. With none, the call is made. */
#define ENX_HOW_ANSWERED 0x1 /* the result is in rax already */
#define ENX_HOW_SIGRETURN 0x2
#define ENX_HOW_32_BIT 0x4
/* The secret goes in r9, or in the upper half of one of these two. */
#define ENX_HOW_SECRET_IN_R9 0x8
#define ENX_HOW_SECRET_IN_R8 0x10
#define ENX_HOW_SECRET_IN_RDI 0x20
#define ENX_HOW_STACKLESS 0x40 /* it is made without a call instruction */
#define ENX_HOW_OWN_STACK 0x80 /* the frame lies on a gate stack */
#define ENX_HOW_FOLLOW_UP 0x100 /* enx_user.after() is to see the result */
/* For the child, if there is one. */
#define ENX_HOW_CLONES 0x200
#define ENX_HOW_ARM 0x400 /* it turns dispatch on */
#define ENX_HOW_REINSTALL 0x800 /* before that, the handler of SIGSYS */
#define ENX_HOW_SHARES_FRAME 0x1000 /* so the gate stack stays the parent's */
/* Instead of making the call. */
#define ENX_HOW_RAISE 0x2000 /* see user/own-dispatch.h */
#define ENX_HOW_RETRY 0x4000 /* start again, on a gate stack */

/* In the upper half of rax: the call came by the 32-bit entry. */
#define ENX_CALL_32_BIT 0x69333836

#ifndef __ASSEMBLER__
#include <stddef.h>

#include <enx/map.h>

struct enx_user_call {
	uint64_t regs[ENX_REGISTERS]; /* as the program is to find them again */
	uint64_t flags, xmm15[2];
	uint32_t how;
	uint32_t busy; /* on a gate stack: it is taken */
	uint32_t spare;
	uint32_t relaxed; /* the relaxations by which it has passed */
	/* What is really asked of the kernel. */
	uint64_t number, arguments[6];
	const uint32_t *cancel; /* see glibc/cancel.h; never NULL */
	uint64_t note; /* from before the call to after it */
	uint64_t copy[11]; /* of what an argument points to */
};

_Static_assert(offsetof(struct enx_user_call, how) == ENX_CALL_HOW &&
		       offsetof(struct enx_user_call, number) ==
			       ENX_CALL_MADE &&
		       offsetof(struct enx_user_call, cancel) ==
			       ENX_CALL_CANCEL &&
		       sizeof(struct enx_user_call) == ENX_CALL_SIZE,
	       "as gate.S has it");

static inline struct enx_user_call *enx_user_frame_on(size_t gate_stack)
{
	return (struct enx_user_call *)(enx_gate_stacks +
					(gate_stack + 1) *
						ENX_USER_STACK_SIZE) -
	       1;
}

static inline void enx_user_answer(struct enx_user_call *call, long result)
{
	call->regs[ENX_RAX] = result;
	call->how = ENX_HOW_ANSWERED;
}
#endif

#endif
