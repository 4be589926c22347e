/* SPDX-License-Identifier: MIT */
/* The symbols and relocations of an ELF file. */
#ifndef DISASM_DYNAMIC_H
#define DISASM_DYNAMIC_H

#include "image.h"

/* Fills in what the dynamic segment and the symbol table have to say. */
void enx_dynamic_read(struct enx_image *image);
const struct enx_slot *enx_dynamic_slot(const struct enx_image *image,
					uint64_t address);

/* The address that the word at `address` starts out with, or 0. */
uint64_t enx_dynamic_pointer(const struct enx_image *image, uint64_t address);

#endif
