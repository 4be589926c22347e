/* SPDX-License-Identifier: MIT */
/* An ELF file in memory and its map, looked up by address. */
#ifndef TESTS_DISASM_SAMPLE_H
#define TESTS_DISASM_SAMPLE_H

#include "core/map/map.h"

struct sample {
	uint8_t *data;
	size_t size;
	struct enx_map map;
};

void sample_read(struct sample *sample, const char *path);

/* NULL, or why the file was refused. Aborts if the map is ill-formed. */
const char *sample_analyse(struct sample *sample);
void sample_free(struct sample *sample);

/* These return NULL if the map has nothing there. */
const struct enx_site *sample_site(const struct sample *sample,
				   uint64_t address);
const struct enx_row *sample_row(const struct sample *sample, uint64_t address);
const struct enx_rule *sample_rule(const struct sample *sample,
				   uint64_t address);

#endif
