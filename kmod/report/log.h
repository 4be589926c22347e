/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel log. Each violation gets a line, or is counted in a later one. */
#ifndef KMOD_LOG_H
#define KMOD_LOG_H

#include "describe.h"

/* Whether this violation has had all the lines of its own that it gets. */
bool enx_log_is_repeat(const struct enx_call *call,
		       const struct enx_finding *finding);
void enx_log_violation(const struct enx_call *call,
		       const struct enx_finding *finding);
void enx_log_stop(void);

#endif
