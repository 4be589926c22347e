/* SPDX-License-Identifier: MIT */
/*
 * The seccomp filter. Dispatch leaves three instructions that can make a call,
 * and an attacker could jump to those. So from there a call needs a secret,
 * unless it is a plain one. The secret lives in the GS base register, and the
 * gate takes it before its checks. From any other address the filter allows
 * everything, so that it does nothing to a program that is started later.
 */
#ifndef LIBENX_INTERCEPT_FILTER_H
#define LIBENX_INTERCEPT_FILTER_H

#include "libenx/intercept/frame.h"
#include "libenx/intercept/state.h"

/* In si_errno, for a call that the filter has stopped. */
#define ENX_FILTER_TAG 0x656e

/* Whether the process had a filter before it started. */
bool enx_user_filter_inherited(void);
/* On success, xmm15 holds the secret. `plain` is the calls that need none. */
bool enx_user_filter_install(const struct enx_calls *plain);
/* Says where a call that has passed is to carry the secret. */
void enx_user_filter_mark(struct enx_user_call *call);
/* Stands in for seccomp's strict mode, which the kernel refuses beside a
 * filter. */
void enx_user_filter_make_strict(struct enx_user_call *call);

#endif
