/* SPDX-License-Identifier: MIT */
/*
 * Keeps SIGSYS for dispatch, unblocked and with our handler, while the program
 * believes that it has its own way. Its other handlers run behind one of ours,
 * which first moves the thread out of code that no unwinder knows.
 */
#ifndef LIBENX_USER_SIGNALS_H
#define LIBENX_USER_SIGNALS_H

#include <signal.h>
#include <ucontext.h>

#include "frame.h"
#include "state.h"

/* Installs the handler of SIGSYS, and unblocks that. */
bool enx_user_signals_start(void);

/* For rt_sigaction and rt_sigprocmask. */
void enx_user_signals_before(struct enx_user_call *call);
void enx_user_signals_after(const struct enx_user_call *call);
/* Counts the children that share our memory but have handlers of their own. */
void enx_user_count_sharers(int change);

struct enx_handling {
	uint64_t handler;
	int64_t distance; /* by which the signal's frame is to be moved first */
};

/* For gate.S. Both give the handler to jump to. */
struct enx_handling enx_user_prepare_handler(int number, siginfo_t *info,
					     ucontext_t *context);
/* Or else 0, if the thread is to go on at once as `context` says. */
uint64_t enx_user_see_sigsys(int number, siginfo_t *info, ucontext_t *context);

#endif
