/* SPDX-License-Identifier: MIT */
/* Finds the functions that have unwind data. */
#ifndef DISASM_DESCRIBED_H
#define DISASM_DESCRIBED_H

#include "tools/enx-disasm/program/program.h"

void enx_described_find(struct enx_program *program);

#endif
