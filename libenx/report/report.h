/* SPDX-License-Identifier: MIT */
/* What becomes of a walk that fails in a wrapper. */
#ifndef LIBENX_REPORT_H
#define LIBENX_REPORT_H

#include "core/walk/walk-state.h"

/* Reports it, and kills the process unless the fault is only audited. */
void enx_report_violation(const struct enx_walk *failed, int number);
/* By SIGKILL. */
_Noreturn void enx_report_die(void);

#endif
