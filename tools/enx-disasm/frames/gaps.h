/* SPDX-License-Identifier: MIT */
/* Finds the functions that have no unwind data, and infers their rules. */
#ifndef DISASM_GAPS_H
#define DISASM_GAPS_H

#include "tools/enx-disasm/program/program.h"

/* The described functions have been found. Leaves `references` sorted. */
void enx_gaps_find(struct enx_program *program);

#endif
