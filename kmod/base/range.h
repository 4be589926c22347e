/* SPDX-License-Identifier: GPL-2.0-only */
/* Ranges of user addresses. `end` is the first byte past a range. */
#ifndef KMOD_RANGE_H
#define KMOD_RANGE_H

#include <enx/abi.h>

static inline bool enx_range_holds(struct enx_range range, u64 address)
{
	return address - range.start < range.end - range.start;
}

static inline bool enx_ranges_overlap(struct enx_range a, struct enx_range b)
{
	return a.start < b.end && b.start < a.end;
}

#endif
