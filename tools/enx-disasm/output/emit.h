/* SPDX-License-Identifier: MIT */
/* Lays a finished analysis out as a map. */
#ifndef DISASM_EMIT_H
#define DISASM_EMIT_H

#include "tools/enx-disasm/program/program.h"

/* NULL, or the cause of failure. The caller frees `*map`. */
const char *enx_emit(struct enx_program *program, struct enx_map_header **map);

#endif
