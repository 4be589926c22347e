/* SPDX-License-Identifier: MIT */
/* Calls and jumps through a read-only table whose bounds a symbol gives. */
#ifndef DISASM_HANDLERS_H
#define DISASM_HANDLERS_H

#include "tools/enx-disasm/program/program.h"

/*
 * The entries that the instruction at `at` can go to, as indices into the
 * image's slots. Empty if they are not known.
 */
struct enx_range enx_handlers_find(struct enx_program *program, uint64_t at);

#endif
