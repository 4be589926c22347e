/* SPDX-License-Identifier: MIT */
/* A cache of decoded instructions, as a compiler repeats a few thousand. */
#ifndef DISASM_RECALL_H
#define DISASM_RECALL_H

#include "insn.h"

/* Those that may be read at `bytes`, and the longest that is kept. */
#define ENX_RECALLED_BYTES 8

/* Where an instruction has a distance from its own end. Size 0 if it has none.
 */
struct enx_distance {
	uint8_t offset, size;
};

bool enx_recall_find(const uint8_t *bytes, uint64_t address,
		     struct enx_insn *insn);
void enx_recall_add(const uint8_t *bytes, const struct enx_insn *insn,
		    struct enx_distance distance);

#endif
