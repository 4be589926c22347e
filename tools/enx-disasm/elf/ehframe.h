/* SPDX-License-Identifier: MIT */
/* What libdw leaves to its callers: FDE bounds and landing pads. */
#ifndef DISASM_EHFRAME_H
#define DISASM_EHFRAME_H

#include "image.h"

struct enx_fde {
	uint64_t start, end;
	uint64_t lsda; /* or 0 */
	size_t size; /* of the entry itself */
};

typedef VEC(struct enx_fde) enx_fdes;

/* In order of address, each within one executable segment, none overlapping. */
void enx_ehframe_list(const struct enx_image *image, enx_fdes *fdes);

/* Appends the landing pads. Returns the number of entries that it read. */
size_t enx_ehframe_pads(const struct enx_image *image,
			const struct enx_fde *fde, enx_addresses *pads);

#endif
