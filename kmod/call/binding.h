/* SPDX-License-Identifier: GPL-2.0-only */
/* Which arguments of each system call a nonce is bound to. */
#ifndef KMOD_BINDING_H
#define KMOD_BINDING_H

#include "call.h"

extern struct enx_binding enx_bindings[ENX_FLOW_CALLS];

void enx_binding_start(void);
/* The enx_arguments_digest() of a call, for a library that is not extended. */
u32 enx_binding_digest(u32 number, const struct pt_regs *regs);

/* Gives the call's ENX_BOUND_VALUES values. */
static __always_inline void
enx_binding_read(u32 number, const struct pt_regs *regs, u64 *values)
{
	enx_arguments_pick(&enx_bindings[number % ENX_FLOW_CALLS],
			   (const u64 *)regs, values);
}

/* Whether the call has the arguments for which the nonce was issued. */
static __always_inline bool enx_binding_holds(const struct enx_nonce *nonce,
					      const struct pt_regs *regs)
{
	const u64 *bound = nonce->arguments;
	u64 values[ENX_BOUND_VALUES];

	if (unlikely(nonce->by_digest))
		return enx_binding_digest(nonce->number, regs) == bound[3];
	enx_binding_read(nonce->number, regs, values);
	return values[0] == bound[0] && values[1] == bound[1] &&
	       values[2] == bound[2] && values[3] == bound[3];
}

#endif
