/* SPDX-License-Identifier: GPL-2.0-only */
/* What becomes of each system call of an enrolled thread. */
#ifndef KMOD_DISPATCH_H
#define KMOD_DISPATCH_H

#include "kmod/call/call.h"

void enx_dispatch(struct enx_thread *thread, struct pt_regs *regs);
/* All that enx_dispatch() does for this number, if a short cut can do the same. */
enum enx_need enx_dispatch_need(const struct enx_process *process, u32 number);

#endif
