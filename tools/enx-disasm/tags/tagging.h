/* SPDX-License-Identifier: MIT */
/* Tags indirect calls and functions, and lists the jumps that lead from those.
 */
#ifndef DISASM_TAGGING_H
#define DISASM_TAGGING_H

#include "tools/enx-disasm/program/program.h"

/* Needs the graph and the labels. */
void enx_tagging_run(struct enx_program *program);

#endif
