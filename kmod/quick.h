/* SPDX-License-Identifier: GPL-2.0-only */
/* Every system call's first stop. */
#ifndef KMOD_QUICK_H
#define KMOD_QUICK_H

#include "call.h"

/* The probe on sys_enter. */
void enx_quick_probe(void *unused, struct pt_regs *regs, long unchanged);

#endif
