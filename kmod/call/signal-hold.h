/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Blocks a thread's signals for the length of one trip through the gate. A
 * signal voids the nonce and the trip starts again, so without this a fast
 * timer could keep a call from ever running.
 */
#ifndef KMOD_SIGNAL_HOLD_H
#define KMOD_SIGNAL_HOLD_H

#include "kmod/state/state.h"

/* Signals that faults raise stay unblocked, unless `complete`. */
void enx_signal_hold_begin(struct enx_thread *thread, struct pt_regs *regs,
			   bool complete);
void enx_signal_hold_end(struct enx_thread *thread, struct pt_regs *regs);
/* The same, for a caller that holds the siglock. */
void enx_signal_hold_end_locked(struct enx_thread *thread);
/* Gives a new task its parent's own mask, in place of the hold's. */
void enx_signal_hold_spare(const struct enx_thread *parent,
			   struct task_struct *child);

#endif
