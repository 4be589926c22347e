/* SPDX-License-Identifier: MIT */
/* Slot tags: the places in C++ vtables that functions have and calls read. */
#ifndef DISASM_VTABLES_H
#define DISASM_VTABLES_H

#include "tools/enx-disasm/program/program.h"

/*
 * Gives a tag for each function, which is 0 unless vtables alone hold its
 * address. NULL if the object has no C++ in it. The caller frees it.
 */
uint64_t *enx_vtables_find(struct enx_program *program);

/* For an indirect call in C++: 0 unless it surely has a virtual call's form. */
uint64_t enx_vtables_tag_call(struct enx_program *program,
			      const struct enx_insn *call);
/* For an indirect jump: each slot that it may have read, or 0 for any. */
uint64_t enx_vtables_tag_jump(struct enx_program *program,
			      const struct enx_insn *jump, bool in_cxx);

#endif
