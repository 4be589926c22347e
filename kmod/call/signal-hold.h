/* SPDX-License-Identifier: GPL-2.0-only */
/* Holds signals back while a thread goes round, so that it gets there. */
#ifndef KMOD_SIGNAL_HOLD_H
#define KMOD_SIGNAL_HOLD_H

#include "kmod/state/state.h"

/* Faults still get through, unless `complete`. */
void enx_signal_hold_begin(struct enx_thread *thread, struct pt_regs *regs,
		      bool complete);
void enx_signal_hold_end(struct enx_thread *thread, struct pt_regs *regs);
/* The same, for a caller that holds the siglock. */
void enx_signal_hold_end_locked(struct enx_thread *thread);
/* A new task must not start with the shield's mask. */
void enx_signal_hold_spare(const struct enx_thread *parent,
		      struct task_struct *child);

#endif
