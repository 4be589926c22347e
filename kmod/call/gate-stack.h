/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The stacks on which the gate runs for a redirected call. A bare
 * syscall instruction promises to use none of the program's own, and a runtime
 * such as Go's leaves no room there.
 */
#ifndef KMOD_GATE_STACK_H
#define KMOD_GATE_STACK_H

#include "call.h"

/*
 * Lends the thread one, before the call's registers are changed. Gives its top,
 * or 0 if other threads have them all.
 */
u64 enx_gate_stack_lend(struct enx_call *call);
/* Lets those threads run, and has the call made again. */
enum enx_outcome enx_gate_stack_wait(const struct enx_call *call);
/* Takes back the thread's, if it has one. */
void enx_gate_stack_release(struct enx_thread *thread);
/* The same before a signal's frame is built, which must not go there. */
void enx_gate_stack_abandon(struct enx_thread *thread);

#endif
