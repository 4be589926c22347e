/* SPDX-License-Identifier: MIT */
/* Instructions as the analysis sees them, and short idioms made of several. */
#ifndef DISASM_DECODE_H
#define DISASM_DECODE_H

#include "insn.h"

/* False if there is no valid instruction at `address`. */
bool enx_insn_decode(const struct enx_image *image, uint64_t address,
		     struct enx_insn *insn);

/* The first address from `address` on that holds no padding. */
uint64_t enx_insn_skip_padding(const struct enx_image *image, uint64_t address);

/* The length of the "mov $15, %rax; syscall" at `address`, or 0. */
unsigned int enx_insn_sigreturn(const struct enx_image *image,
				uint64_t address);

/* The GOT entry, if the code at `address` only jumps through one. */
const struct enx_slot *enx_insn_stub(const struct enx_image *image,
				     uint64_t address);

#endif
