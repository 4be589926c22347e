/* SPDX-License-Identifier: MIT */
/* Works out what each call, and each exported name, can lead to. */
#ifndef DISASM_TAILS_H
#define DISASM_TAILS_H

#include "tools/enx-disasm/program/program.h"

/*
 * Fills in `functions`, `tails` and `exports`, and gives each call its final
 * kind and callee. Needs `spans` and `references` sorted.
 */
void enx_tails_close(struct enx_program *program);

#endif
