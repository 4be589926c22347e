/* SPDX-License-Identifier: GPL-2.0-only */
/* Passes the usual system calls quickly, from a cache in each thread. */
#ifndef KMOD_FASTPATH_H
#define KMOD_FASTPATH_H

#include "kmod/call/call.h"

/* The probe on sys_enter. */
void enx_fastpath_probe(void *unused, struct pt_regs *regs, long unchanged);

#endif
