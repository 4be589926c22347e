/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The module's half of the args check: a call must have the arguments that the
 * library checked, and execve may start only the programs that a profile lists.
 */
#ifndef KMOD_ARGS_H
#define KMOD_ARGS_H

#include "kmod/call/call.h"

/* False if the thread's nonce was issued for other arguments. */
bool enx_args_match_nonce(const struct enx_call *call);
/* The thread has executed `path`, and has yet to run any of it. */
void enx_args_check_program(struct enx_thread *thread, const char *path);

#endif
