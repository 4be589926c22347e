/* SPDX-License-Identifier: GPL-2.0-only */
/* Takes a process's policy from its library, and runs the checks that use it.
 */
#ifndef KMOD_POLICY_H
#define KMOD_POLICY_H

#include "kmod/call/call.h"

/* ENX_OP_POLICY. -EAGAIN if the mappings are locked. */
int enx_policy_set(struct enx_process *process, u64 address, u64 size,
		   u64 flow);
/* Runs the checks origin (its pins), allowlist and flow. */
enum enx_outcome enx_policy_check(struct enx_call *call);

#endif
