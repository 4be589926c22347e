/* SPDX-License-Identifier: MIT */
/* Finds how each syscall instruction can be replaced by a jump: see struct
 * enx_hook. */
#ifndef DISASM_HOOKS_H
#define DISASM_HOOKS_H

#include "tools/enx-disasm/program/program.h"

/* Needs the mentions complete. */
void enx_hooks_find(struct enx_program *program);

#endif
