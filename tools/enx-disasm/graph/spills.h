/* SPDX-License-Identifier: MIT */
/* Tells the words where a function parks a register from its variables. */
#ifndef DISASM_SPILLS_H
#define DISASM_SPILLS_H

#include "tools/enx-disasm/program/program.h"

/* The last answer, as a search tends to ask the same again. Starts as zeros. */
struct enx_spill {
	uint32_t function;
	int64_t place; /* counts from the CFA */
	bool is_private;
};

/*
 * Whether the word at rsp + `offset` before the instruction at `at` is written
 * once, and lies below every address in the frame that the function ever forms.
 * No callee and no pointer then changes it. Needs the tails closed.
 */
bool enx_spill_is_private(struct enx_program *program, uint64_t at,
			  int64_t offset, struct enx_spill *last);

#endif
