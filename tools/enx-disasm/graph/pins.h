/* SPDX-License-Identifier: MIT */
/* Works out which numbers each syscall instruction can issue, and for whom. */
#ifndef DISASM_PINS_H
#define DISASM_PINS_H

#include "tools/enx-disasm/program/program.h"

/* Fills in `pins`, `issues` and `forwarders`, and completes `passed`. */
void enx_pins_find(struct enx_program *program);

#endif
