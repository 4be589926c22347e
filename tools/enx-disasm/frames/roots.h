/* SPDX-License-Identifier: MIT */
/* Marks the code at which a walk ends, or crosses a signal frame. */
#ifndef DISASM_ROOTS_H
#define DISASM_ROOTS_H

#include "tools/enx-disasm/program/program.h"

/* Needs `spans` and `calls` sorted, and leaves them so. Adds patches. */
void enx_roots_mark(struct enx_program *program);

#endif
