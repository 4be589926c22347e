/* SPDX-License-Identifier: MIT */
/* What the parts of the `user` back end share. */
#ifndef LIBENX_INTERCEPT_STATE_H
#define LIBENX_INTERCEPT_STATE_H

/* Offsets for gate.S. */
#define ENX_USER_PLAIN 0
#define ENX_USER_ACTION 0
#define ENX_USER_BEFORE 32
#define ENX_USER_AFTER 40
#define ENX_USER_PREPARE_HANDLER 48
#define ENX_USER_SEE_SIGSYS 56

#ifndef __ASSEMBLER__
#include <signal.h>
#include <stddef.h>
#include <ucontext.h>

#include <enx/abi.h>
#include <enx/calls.h>
#include <enx/settings.h>

#include "libenx/base/sys.h"
#include "libenx/base/visibility.h"

struct enx_user_call;

struct enx_handling {
	uint64_t handler;
	int64_t distance; /* by which the signal's frame is to be moved first */
};

/* In the read-only area. */
struct enx_user_fixed {
	struct enx_action action; /* ours, for SIGSYS */
	/* What gate.S calls. The first runs with the secret in xmm15. */
	void (*before)(struct enx_user_call *call);
	void (*after)(struct enx_user_call *call);
	/* Both give the handler to jump to. */
	struct enx_handling (*prepare_handler)(int number, siginfo_t *info,
					       ucontext_t *context);
	/* Or else 0, if the thread is to go on at once as `context` says. */
	uint64_t (*see_sigsys)(int number, siginfo_t *info,
			       ucontext_t *context);
	uint32_t layers; /* the ENX_LAYER_* that are on */
	uint64_t libc, loader; /* an address in the code of each */
	struct enx_range wrappers; /* the pages of their entry points */
	uint64_t cancel_site; /* see glibc/cancel.h, or 0 */
	struct enx_calls guarded;
	/* The calls that the filter lets through without the secret. */
	struct enx_calls unfiltered;
};

_Static_assert(offsetof(struct enx_user_fixed, before) == ENX_USER_BEFORE &&
		       offsetof(struct enx_user_fixed, see_sigsys) ==
			       ENX_USER_SEE_SIGSYS,
	       "as gate.S has it");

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
/* Writable. While it is not 0, no call counts as plain: see user/memory.h. */
extern ENX_HIDDEN uint32_t enx_user_doubt_count;
/* Writable. A handler has returned to another stack position. */
extern ENX_HIDDEN bool enx_user_rerouted;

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
