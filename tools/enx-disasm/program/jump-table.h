/* SPDX-License-Identifier: MIT */
/* Reads jump tables. */
#ifndef DISASM_JUMP_TABLE_H
#define DISASM_JUMP_TABLE_H

#include "program.h"

/*
 * Replaces the content of `targets`. A table runs up to the next thing that the
 * code refers to, or to the first entry that leads to no code, so there may be
 * too many. Needs `references` sorted.
 */
void enx_table_read(struct enx_program *program, struct enx_value table,
		    enx_addresses *targets);

#endif
