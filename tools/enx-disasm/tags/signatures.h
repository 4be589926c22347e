/* SPDX-License-Identifier: MIT */
/* Type tags, from the DWARF of a function or of a function's type. */
#ifndef DISASM_SIGNATURES_H
#define DISASM_SIGNATURES_H

#include "tools/enx-disasm/elf/debug.h"

/* 0 if it passes a structure by value, as its registers are then not known. */
uint64_t enx_signature_of(Dwarf_Die *function);
/* Finds the parameter that arrives in the general register of that index. */
bool enx_signature_parameter(Dwarf_Die *function, int index,
			     Dwarf_Die *parameter);

#endif
