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
	ENX_SOURCE_COMPUTED, /* into the register `value`, by that instruction
			      */
	ENX_SOURCE_OPERAND, /* the call or jump at `at` reads it from memory */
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

/*
 * The same for a pointer, but through copies alone: any other instruction is a
 * source. `value` is a register, or the operand of the call or jump at `at`. If
 * `lenient`, a word on the stack is taken to keep its value, and the sources
 * that are unknown are listed with the rest. The caller frees the items.
 */
enx_sources enx_slice_origins(struct enx_program *program, uint64_t at,
			      const struct enx_operand *value, bool lenient);

static inline enx_sources enx_slice_register(struct enx_program *program,
					     uint64_t at, int reg, bool lenient)
{
	struct enx_operand value = { .kind = ENX_OPERAND_REGISTER, .reg = reg };

	return enx_slice_origins(program, at, &value, lenient);
}

/*
 * The memory that such a source is read from, or NULL. `insn` gets its
 * instruction, or zeros if it has none.
 */
const struct enx_operand *enx_source_load(const struct enx_program *program,
					  const struct enx_source *source,
					  struct enx_insn *insn);

#endif
