/* SPDX-License-Identifier: MIT */
/* The type tag of the pointer that a call or a jump goes through. */
#ifndef DISASM_TYPES_H
#define DISASM_TYPES_H

#include "tools/enx-disasm/elf/debug.h"
#include "tools/enx-disasm/program/program.h"

/* 0 if its function has no DWARF. */
uint64_t enx_types_tag(struct enx_program *program,
		       const struct enx_debug *debug,
		       const struct enx_insn *transfer);

#endif
