/* SPDX-License-Identifier: MIT */
/* Finds the DWARF of an object's C functions and variables, by address. */
#ifndef DISASM_DEBUG_H
#define DISASM_DEBUG_H

#include <elfutils/libdw.h>

#include "image.h"

struct enx_described {
	uint64_t start, end;
	Dwarf_Die die; /* a function, or a variable's type */
};

typedef VEC(struct enx_described) enx_descriptions;

struct enx_debug {
	Dwarf *dwarf;
	Elf *elf;
	void *copy;
	enx_descriptions functions, variables;
};

/* False if there is none, readable or not. Close it in either case. */
bool enx_debug_open(struct enx_debug *debug, const struct enx_image *image);
void enx_debug_close(struct enx_debug *debug);

/* NULL if nothing is at that address, or the linker has merged several. */
struct enx_described *enx_debug_find(const enx_descriptions *list,
				     uint64_t address);

/* A DIE's type without typedefs and qualifiers. False for void. */
bool enx_debug_type(Dwarf_Die *die, Dwarf_Die *type);

#define enx_for_each_child(child, parent)                                     \
	for (int child##_over = dwarf_child(parent, &(child)); !child##_over; \
	     child##_over = dwarf_siblingof(&(child), &(child)))

#endif
