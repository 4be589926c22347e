/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The module's half of the args check: a call must have the arguments that the
 * library checked, and execve may start only the programs that a profile lists.
 */
#ifndef KMOD_ARGS_H
#define KMOD_ARGS_H

#include "kmod/call/binding.h"

/* The thread has executed `path`, and has yet to run any of it. */
/* False if that kills it. */
bool enx_args_check_program(struct enx_thread *thread, const char *path);

/* False if the thread's nonce was issued for other arguments. */
static inline bool enx_args_match_nonce(const struct enx_call *call)
{
	return call->path == ENX_NO_NONCE ||
	       !(call->setup->checks & ENX_CHECK_ARGS) ||
	       enx_binding_holds(&call->thread->nonce, call->regs);
}

#endif
