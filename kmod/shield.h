/* SPDX-License-Identifier: GPL-2.0-only */
/* Holds signals back while a thread goes round, so that it gets there. */
#ifndef KMOD_SHIELD_H
#define KMOD_SHIELD_H

#include "state.h"

/* Faults still get through, unless `complete`. */
void enx_shield_raise(struct enx_thread *thread, struct pt_regs *regs,
		      bool complete);
void enx_shield_lower(struct enx_thread *thread, struct pt_regs *regs);
/* The same, for a caller that holds the siglock. */
void enx_shield_lower_locked(struct enx_thread *thread);
/* A new task must not start with the shield's mask. */
void enx_shield_spare(const struct enx_thread *parent,
		      struct task_struct *child);

#endif
