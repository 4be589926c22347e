/* SPDX-License-Identifier: MIT */
/* The instructions of one function, and the ways from each to the next. */
#ifndef DISASM_BODY_H
#define DISASM_BODY_H

#include "program.h"

/* Bounds the memory in use. A function that is any longer spends the budget. */
#define ENX_BODY_MAX (1U << 21)

struct enx_node {
	struct enx_insn insn;
	struct enx_value input; /* see enx_values_input() */
	uint32_t next, target; /* nodes, or ENX_MAP_NONE */
	uint32_t rule; /* or ENX_MAP_NONE, to leave the instruction out */
	bool stops; /* a call or system call that does not come back */
	bool padding; /* a nop that only a call's return could lead to */
	bool resumes; /* it leaves for a frame that is being resumed */
};

/* From an indirect jump to one of its targets. */
struct enx_case {
	uint64_t from, to;
	bool guessed;
};

struct enx_body {
	uint64_t entry;
	struct enx_value entry_rax;
	/* The extent of its unwind data; empty if it has none. */
	struct enx_range described;
	VEC(struct enx_node) nodes;
	VEC(struct enx_case) cases;
	bool doubtful; /* it runs into something that is not code */
};

/* Empties the body for the next function, and keeps its memory. */
void enx_body_reset(struct enx_body *body, uint64_t entry,
		    struct enx_range described);
void enx_body_free(struct enx_body *body);

/* Decodes all that is described. */
void enx_body_sweep(struct enx_body *body, struct enx_program *program);

/* Adds what direct jumps lead to from each of `roots`, which it empties. */
void enx_body_descend(struct enx_body *body, struct enx_program *program,
		      enx_addresses *roots);

/* The node at `address`, or ENX_MAP_NONE. */
uint32_t enx_body_find(const struct enx_body *body, uint64_t address);

/* Replaces the content of `out`. The node's `next` comes first. */
void enx_body_successors(const struct enx_body *body, uint32_t node,
			 enx_words *out);

#endif
