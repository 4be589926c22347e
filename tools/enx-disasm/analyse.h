/* SPDX-License-Identifier: MIT */
/* An ELF file in, a map out. Works on memory alone. */
#ifndef DISASM_ANALYSE_H
#define DISASM_ANALYSE_H

#include <enx/map.h>

/* NULL, or the cause of failure. The caller frees `*map`. */
const char *enx_analyse(const void *data, size_t size,
			struct enx_map_header **map);

#endif
