/* SPDX-License-Identifier: MIT */
/* The arithmetic by which compilers choose a constant without a branch. */
#ifndef DISASM_ARITH_H
#define DISASM_ARITH_H

#include <Zydis/Zydis.h>

#include "insn.h"

/* Sets `arith`, and may rewrite `src` to suit. `dst` is a register. */
void enx_arith_classify(struct enx_insn *insn,
			const ZydisDecodedInstruction *raw,
			const ZydisDecodedOperand *operands);

/* For ENX_ARITH_ADD up to ENX_ARITH_MULTIPLY. */
uint32_t enx_arith_apply(enum enx_arith arith, uint32_t value,
			 uint32_t operand);

#endif
