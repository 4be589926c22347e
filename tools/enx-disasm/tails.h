/* SPDX-License-Identifier: MIT */
/* Works out what each call, and each exported name, can lead to. */
#ifndef DISASM_TAILS_H
#define DISASM_TAILS_H

#include "program.h"

/*
 * Fills in `functions`, `tails` and `exports`, and gives each call its final
 * kind and callee. Needs `spans` and `references` sorted.
 */
void enx_tails_close(struct enx_program *program);
/* Whether `function` can become `tail` by direct jumps, or may for all we know.
 */
bool enx_tails_hold(const struct enx_program *program, uint32_t function,
		    uint32_t tail);

#endif
