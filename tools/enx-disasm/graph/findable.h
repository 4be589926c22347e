/* SPDX-License-Identifier: MIT */
/* The functions to which a pointer could lead, in any process. */
#ifndef DISASM_FINDABLE_H
#define DISASM_FINDABLE_H

#include "tools/enx-disasm/program/program.h"

/* Sets ENX_FUNCTION_FINDABLE, once the graph has been built. */
void enx_findable_mark(struct enx_program *program);

#endif
