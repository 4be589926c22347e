/* SPDX-License-Identifier: MIT */
/*
 * From Linux 6.11 on, the trampolines of a tracer's uprobes make system calls,
 * and these work only from the trampoline itself.
 */
#ifndef LIBENX_USER_UPROBES_H
#define LIBENX_USER_UPROBES_H

#include <stdbool.h>

#include "libenx/intercept/frame.h"

/* If it is such a call: turns dispatch off for the thread, and has it made
 * again. */
bool enx_user_yield_to_uprobe(struct enx_user_call *call);

#endif
