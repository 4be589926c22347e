/* SPDX-License-Identifier: MIT */
/* The line for a violation, where there is no module to write it. */
#ifndef LIBENX_OWN_REPORT_H
#define LIBENX_OWN_REPORT_H

#include <enx/report.h>

#include "interface.h"

void enx_own_report_start(void);

/*
 * Begins a line, of which `head` gives the check, the action and the call.
 * `key` is the same for each repeat. False if this one is to have no line.
 */
bool enx_own_report_begin(struct enx_text *line, struct enx_report_head head,
			  uint64_t key);
/* Writes it to standard error. Its buffer has one byte to spare. */
void enx_own_report_end(struct enx_text *line);

/* Both of those, for a walk that has failed. */
void enx_own_report_walk(const struct enx_violation *violation,
			 void (*describe)(const struct enx_walk *failed,
					  struct enx_text *text));

#endif
