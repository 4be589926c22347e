/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Counts the programs that a service's protected processes start, and that end
 * without having enrolled. Each function is about the current task.
 */
#ifndef KMOD_UNPROTECTED_H
#define KMOD_UNPROTECTED_H

#include "state.h"

/* The enrolled `thread` has just become another program. */
void enx_unprotected_expect(const struct enx_thread *thread);
/* If the task's program was expected to enrol, it has now, or it never will. */
void enx_unprotected_settle(bool enrolled);
/* After the probes have stopped. */
void enx_unprotected_stop(void);

#endif
