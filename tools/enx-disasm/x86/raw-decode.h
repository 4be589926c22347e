/* SPDX-License-Identifier: MIT */
/* Decodes one instruction with Zydis, just as the processor sees it. */
#ifndef DISASM_RAW_DECODE_H
#define DISASM_RAW_DECODE_H

#include "insn.h"

/* False if there is no valid instruction at `address`. */
bool enx_insn_decode_raw(const struct enx_image *image, uint64_t address,
			 struct enx_insn *insn);

#endif
