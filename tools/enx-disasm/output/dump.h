/* SPDX-License-Identifier: MIT */
/* Prints a map for people. */
#ifndef DISASM_DUMP_H
#define DISASM_DUMP_H

#include "core/map/map.h"
#include "tools/enx-disasm/elf/image.h"

/*
 * `image`, which may be NULL, supplies the names that a map only has hashes of.
 */
void enx_dump(const struct enx_map *map, const struct enx_image *image);

#endif
