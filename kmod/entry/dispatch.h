/* SPDX-License-Identifier: GPL-2.0-only */
/* The full check: takes one system call through every check, in order. */
#ifndef KMOD_DISPATCH_H
#define KMOD_DISPATCH_H

#include "kmod/call/call.h"

void enx_dispatch(struct enx_thread *thread, struct pt_regs *regs);
/*
 * What enx_dispatch() would still ask of a call with this number, once its site
 * is known to be hot code and the policy allows it there.
 */
enum enx_need enx_dispatch_need(const struct enx_process *process, u32 number);

#endif
