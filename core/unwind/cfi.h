/* SPDX-License-Identifier: MIT */
/* Runs DWARF call frame instructions. */
#ifndef CORE_CFI_H
#define CORE_CFI_H

#include <enx/map.h>

#include "dwarf-reader.h"

struct enx_cfi {
	struct enx_reader initial, program; /* the CIE's and the FDE's */
	uint64_t code_factor, data_factor;
	uint64_t start; /* the FDE's first address */
};

bool enx_cfi_run(const struct enx_cfi *cfi, uint64_t address,
		 struct enx_rule *rule);

#endif
