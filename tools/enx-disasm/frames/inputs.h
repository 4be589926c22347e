/* SPDX-License-Identifier: MIT */
/* Works out what a function's indirect jumps and system calls are given. */
#ifndef DISASM_INPUTS_H
#define DISASM_INPUTS_H

#include "tools/enx-disasm/program/body.h"

/* Sets each node's `input`, and `stops` for system calls. */
void enx_inputs_find(struct enx_body *body, struct enx_program *program);

#endif
