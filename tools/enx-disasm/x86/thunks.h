/* SPDX-License-Identifier: MIT */
/*
 * Against speculation attacks, compilers and linkers write an indirect jump or
 * a return as several instructions, here called a thunk. One is the retpoline:
 *
 *		call	2f
 *	1:	pause; lfence; jmp 1b
 *	2:	mov	%reg, (%rsp)
 *		ret
 *
 * The analysis sees each thunk, and each call or jump to one, as the plain
 * instruction that it stands for.
 */
#ifndef DISASM_THUNKS_H
#define DISASM_THUNKS_H

#include "insn.h"

#define ENX_MAX_THUNK_STEPS 4

/* Where a thunk is going, as seen before one of its instructions. */
struct enx_thunk_step {
	struct enx_range bytes;
	uint8_t reg; /* that holds the target, or ENX_RSP if the stack does */
	uint8_t drops; /* bytes of the stack; the last word may be the target */
};

struct enx_thunk {
	struct enx_thunk_step steps[ENX_MAX_THUNK_STEPS];
	int count;
};

/*
 * Rewrites `insn`, which may become longer, if it begins or uses a thunk. Gives
 * the steps that the new instruction's own frame rule does not describe.
 */
void enx_thunk_simplify(const struct enx_image *image, struct enx_insn *insn,
			struct enx_thunk *thunk);

#endif
