/* SPDX-License-Identifier: MIT */
/* What becomes of a stack that failed. */
#ifndef LIBENX_REPORT_H
#define LIBENX_REPORT_H

#include "walk.h"

/* For a wrapper that validates alone. Returns only in audit mode. */
void enx_report_violation(const struct enx_walk *failed, int number);

/* Where the module sends a thread to copy its line to standard error. */
_Noreturn void enx_report_echo(void);
uint64_t enx_report_echo_sp(void);
/* The ENX_REPORT() for a text of that size. */
uint32_t enx_report_size(const struct enx_walk *failed, uint32_t size);

#endif
