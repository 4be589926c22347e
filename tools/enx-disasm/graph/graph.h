/* SPDX-License-Identifier: MIT */
/* What each function can lead to: the graph that libenx/linker.c follows. */
#ifndef DISASM_GRAPH_H
#define DISASM_GRAPH_H

#include "tools/enx-disasm/program/program.h"

/* Fills in `nodes`, `edges` and `imports`. The pins have been found. */
void enx_graph_build(struct enx_program *program);

#endif
