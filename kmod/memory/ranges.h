/* SPDX-License-Identifier: GPL-2.0-only */
/* Which of the process's pages a system call can unmap, replace or expose. */
#ifndef KMOD_RANGES_H
#define KMOD_RANGES_H

#include "kmod/call/call.h"

#define ENX_CALL_RANGES 3

int enx_ranges_start(void);
/*
 * Gives how many there are, or -EAGAIN if the mappings are locked. An empty one
 * stands for arguments that the kernel refuses before it changes anything.
 */
int enx_ranges_of(const struct enx_call *call,
		  struct enx_range ranges[ENX_CALL_RANGES]);
/* False for advice that is known to keep the pages' content. */
bool enx_advice_discards(int advice);

#endif
