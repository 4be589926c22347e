/* SPDX-License-Identifier: GPL-2.0-only */
/* Decides what becomes of each system call of an enrolled thread. */
#ifndef KMOD_CHECK_H
#define KMOD_CHECK_H

#include "state.h"

void enx_check(struct enx_thread *thread, struct pt_regs *regs);

#endif
