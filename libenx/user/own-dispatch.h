/* SPDX-License-Identifier: MIT */
/*
 * The kernel has one setting of Syscall User Dispatch for each thread, and that
 * is ours. This imitates a second one, for a program that uses it itself.
 */
#ifndef LIBENX_USER_OWN_DISPATCH_H
#define LIBENX_USER_OWN_DISPATCH_H

#include <stdbool.h>

#include "libenx/intercept/frame.h"

/* Answers prctl(PR_SET_SYSCALL_USER_DISPATCH). */
void enx_user_own_dispatch_set(struct enx_user_call *call);
/* True if the call is not to be made, but to raise the program's SIGSYS. */
bool enx_user_own_dispatch_takes(const struct enx_user_call *call);

#endif
