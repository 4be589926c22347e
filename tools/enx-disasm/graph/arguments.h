/* SPDX-License-Identifier: MIT */
/* What sensitive calls are given, and what their callers hand down to them. */
#ifndef DISASM_ARGUMENTS_H
#define DISASM_ARGUMENTS_H

#include "tools/enx-disasm/program/program.h"

/* Fills in `arguments`. Needs the tails closed. */
void enx_arguments_find(struct enx_program *program);

#endif
