/* SPDX-License-Identifier: GPL-2.0-only */
/* What becomes of each system call of an enrolled thread. */
#ifndef KMOD_CHECK_H
#define KMOD_CHECK_H

#include "call.h"

void enx_check(struct enx_thread *thread, struct pt_regs *regs);
/* All that enx_check() does for this number, if a short cut can do the same. */
enum enx_need enx_check_need(const struct enx_process *process, u32 number);

#endif
