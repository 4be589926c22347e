/* SPDX-License-Identifier: MIT */
/* Follows constants through registers: system call numbers and jump tables. */
#ifndef DISASM_VALUES_H
#define DISASM_VALUES_H

#include "insn.h"

enum enx_value_kind {
	ENX_VALUE_UNKNOWN,
	ENX_VALUE_NUMBER,
	ENX_VALUE_ADDRESS,
	ENX_VALUE_LABEL, /* an address in code plus something */
	/* For the rest, `number` is the table's address, or 0 if not known. */
	ENX_VALUE_POINTER, /* an entry of a table of addresses */
	ENX_VALUE_OFFSET, /* an entry of a table of 32-bit offsets */
	ENX_VALUE_CASE, /* the same, added to `origin` bytes past the table */
};

struct enx_value {
	uint64_t number;
	int32_t origin;
	uint8_t kind;
	bool wide; /* a case's table has 64-bit offsets, as in the large model
		    */
};

struct enx_values {
	struct enx_value reg[ENX_RIP];
};

void enx_values_step(struct enx_values *values, const struct enx_image *image,
		     const struct enx_insn *insn);

/* An indirect jump's target, or a system call's number, before it runs. */
struct enx_value enx_values_input(const struct enx_values *values,
				  const struct enx_image *image,
				  const struct enx_insn *insn);

/* Keeps what both agree on. Returns whether `values` changed. */
bool enx_values_meet(struct enx_values *values, const struct enx_values *other);

#endif
