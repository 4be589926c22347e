/* SPDX-License-Identifier: MIT */
/* What the parts of the `user` back end share. */
#ifndef LIBENX_USER_STATE_H
#define LIBENX_USER_STATE_H

/* Offsets for gate.S. */
#define ENX_USER_PLAIN 0
#define ENX_USER_ACTION 0

#ifndef __ASSEMBLER__
#include <enx/abi.h>
#include <enx/calls.h>
#include <enx/settings.h>

#include "libenx/base/visibility.h"

/* The kernel's struct sigaction. */
struct enx_action {
	uint64_t handler, flags, restorer, mask;
};

/* In the read-only area. */
struct enx_user_fixed {
	struct enx_action action; /* ours, for SIGSYS */
	uint32_t layers; /* the ENX_LAYER_* that are on */
	uint64_t libc, loader; /* an address in the code of each */
	uint64_t cancel_site; /* see glibc/cancel.h, or 0 */
	struct enx_calls guarded;
	/* The calls that the filter lets through without the secret. */
	struct enx_calls unfiltered;
};

/* In the tables. */
struct enx_user_policy {
	struct enx_calls plain; /* these go to the kernel unseen */
	struct enx_calls table, removed;
	struct enx_calls passed; /* the numbers that syscall() is given */
	bool all_passed;
	uint32_t error, flags; /* as in struct enx_policy */
};

extern ENX_HIDDEN struct enx_user_fixed enx_user;
extern ENX_HIDDEN struct enx_user_policy enx_user_policy;
/* Writable. While it is not 0, no call counts as plain: see memory.h. */
extern ENX_HIDDEN uint32_t enx_user_doubt_count;

static inline bool enx_range_has(struct enx_range range, uint64_t address)
{
	return address - range.start < range.end - range.start;
}

static inline bool enx_ranges_meet(struct enx_range a, struct enx_range b)
{
	return a.start < b.end && b.start < a.end;
}
#endif

#endif
