/* SPDX-License-Identifier: GPL-2.0-only */
/* Which of the process's pages a system call can unmap, replace or expose. */
#ifndef KMOD_RANGES_H
#define KMOD_RANGES_H

#include <linux/mm.h>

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
/* The part of the heap that brk(end) gives back. */
struct enx_range enx_range_of_brk(u64 end);

/* For a call that works through the mappings, and only then finds the end. */
static inline struct enx_range enx_range_begun(u64 start, u64 size)
{
	u64 end = start + PAGE_ALIGN(size);

	if (offset_in_page(start) || end <= start)
		return (struct enx_range){};
	return (struct enx_range){ start, end };
}

/* For a call that first makes sure that all of it is in user space. */
static inline struct enx_range enx_range_whole(u64 start, u64 size)
{
	struct enx_range range = enx_range_begun(start, size);

	return range.end > TASK_SIZE_MAX ? (struct enx_range){} : range;
}

#endif
