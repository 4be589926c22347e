/* SPDX-License-Identifier: GPL-2.0-only */
/* Which number each instruction may issue, and which calls the process has. */
#ifndef KMOD_POLICY_H
#define KMOD_POLICY_H

#include "kmod/call/call.h"

/* ENX_OP_POLICY. -EAGAIN if the mappings are locked. */
int enx_policy_set(struct enx_process *process, u64 address, u64 size,
		   u64 flow);
/*
 * Whether the call, or the process, may run code that the library could not
 * account for: 1, 0 or -EAGAIN.
 */
int enx_policy_is_lifted(const struct enx_call *call,
			 const struct enx_pins *pins);
enum enx_outcome enx_policy_check(struct enx_call *call);
/* How many of this kernel's calls the process has, or 0 if it has no table. */
u32 enx_policy_count(const struct enx_process *process);

#endif
