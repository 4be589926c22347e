/* SPDX-License-Identifier: MIT */
/* Finds the functions that have unwind data. */
#ifndef DISASM_DESCRIBED_H
#define DISASM_DESCRIBED_H

#include "program.h"

void enx_described_find(struct enx_program *program);

#endif
