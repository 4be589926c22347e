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

#include "libenx/intercept/frame.h"
#include "libenx/intercept/state.h"

/* Installs the handler of SIGSYS, and unblocks that. */
bool enx_user_signals_start(void);

/* For rt_sigaction and rt_sigprocmask. */
void enx_user_signals_before(struct enx_user_call *call);
void enx_user_signals_after(const struct enx_user_call *call);
/* Counts the children that share our memory but have handlers of their own. */
void enx_user_count_sharers(int change);

#endif
