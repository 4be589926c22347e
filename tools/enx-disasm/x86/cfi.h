/* SPDX-License-Identifier: MIT */
/* Turns libdw's call frame information into frame rules. */
#ifndef DISASM_CFI_H
#define DISASM_CFI_H

#include <elfutils/libdw.h>
#include <stdbool.h>

#include <enx/map.h>

/* The rule at `address`, which holds up to `*end`. False if there is none. */
bool enx_cfi_rule(Dwarf_CFI *cfi, uint64_t address, struct enx_rule *rule,
		  uint64_t *end);

#endif
