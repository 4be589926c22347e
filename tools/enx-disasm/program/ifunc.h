/* SPDX-License-Identifier: MIT */
/* What an IFUNC resolver can return. */
#ifndef DISASM_IFUNC_H
#define DISASM_IFUNC_H

#include "program.h"

/* Replaces the content of `candidates`. False if there may be others. */
bool enx_ifunc_candidates(struct enx_program *program, uint64_t resolver,
			  enx_addresses *candidates);

#endif
