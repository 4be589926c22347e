/* SPDX-License-Identifier: MIT */
/* Gathers the evidence for where functions without unwind data start. */
#ifndef DISASM_SEEDS_H
#define DISASM_SEEDS_H

#include "tools/enx-disasm/program/program.h"

/* Sets ENX_BYTE_START, _TAKEN and _FRAGMENT, and completes `references`. */
void enx_seeds_mark(struct enx_program *program);

/* The first byte from `at` up to `end` that no function owns, or `end`. */
uint64_t enx_seeds_next_gap(const struct enx_program *program, uint64_t at,
			    uint64_t end);

/* The first byte after `at` that is owned or starts a function, or `end`. */
uint64_t enx_seeds_next_start(const struct enx_program *program, uint64_t at,
			      uint64_t end);

#endif
