/* SPDX-License-Identifier: MIT */
/* Follows a value backwards, along every path, to where it can come from. */
#ifndef DISASM_SLICE_H
#define DISASM_SLICE_H

#include "tools/enx-disasm/program/program.h"

enum enx_source_kind {
	ENX_SOURCE_UNKNOWN,
	ENX_SOURCE_NUMBER, /* `value` holds its low 32 bits */
	ENX_SOURCE_ADDRESS,
	ENX_SOURCE_ELEMENT, /* of an array, which the instruction at `at` reads
			     */
	/* The rest are in the register `value` as the code at `at` starts.
	 */
	ENX_SOURCE_EXPORTED, /* and other objects can call that */
	ENX_SOURCE_TAKEN, /* and a pointer can lead there */
	ENX_SOURCE_FROM_CALLER, /* which is a function; `keep` and `set` then
				   apply */
};

struct enx_source {
	uint64_t at;
	uint64_t value;
	enum enx_source_kind kind;
	uint32_t keep, set;
};

#define ENX_SLICE_ALL UINT8_MAX

typedef VEC(struct enx_source) enx_sources;

/*
 * Replaces the content of `sources` with what `reg` can hold before the
 * instruction at `at`. It goes on through `callers` levels of the object's
 * direct calls; past those, an argument is unknown. Needs the mentions
 * complete.
 */
void enx_slice(struct enx_program *program, uint64_t at, int reg,
	       uint8_t callers, enx_sources *sources);

/* What the word at rsp + `offset` can hold, surely. */
void enx_slice_word(struct enx_program *program, uint64_t at, int32_t offset,
		    enx_sources *sources);

/*
 * As enx_slice(), but no further than a function's start. Leaves `sources`
 * empty unless it is sure of them all.
 */
void enx_slice_surely(struct enx_program *program, uint64_t at, int reg,
		      enx_sources *sources);

#endif
