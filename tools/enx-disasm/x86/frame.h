/* SPDX-License-Identifier: MIT */
/*
 * What is known of a frame at one instruction: which registers and stack words
 * point into the stack, and which hold something of the caller's.
 */
#ifndef DISASM_FRAME_H
#define DISASM_FRAME_H

#include "insn.h"

#define ENX_FRAME_CELLS 12

/* A symbol plus a constant. Symbol 0 is anything at all. */
struct enx_term {
	uint32_t symbol;
	int32_t offset;
};

struct enx_cell {
	struct enx_term address, content;
};

struct enx_frame {
	struct enx_term reg[ENX_RIP];
	struct enx_cell
		cells[ENX_FRAME_CELLS]; /* free if the address is unknown */
};

/* As it is at the first instruction of a function. */
void enx_frame_enter(struct enx_frame *frame);
void enx_frame_from_rule(struct enx_frame *frame, const struct enx_rule *rule);
void enx_frame_step(struct enx_frame *frame, const struct enx_insn *insn);

/* Learns from a comparison of rsp, as ends a loop that probes a large frame. */
void enx_frame_compare(struct enx_frame *frame, const struct enx_insn *compare,
		       bool equal);

/* Keeps what both agree on. Returns whether `frame` changed. */
bool enx_frame_meet(struct enx_frame *frame, const struct enx_frame *other);

/* How far rsp is below the CFA, if that is known. */
bool enx_frame_height(const struct enx_frame *frame, int64_t *height);

/* An ENX_RULE_INFERRED rule, which may be ENX_RULE_UNKNOWN too. */
struct enx_rule enx_frame_rule(const struct enx_frame *frame);

/*
 * The frame knows of something that `rule` would look for in the wrong place.
 */
bool enx_frame_refutes(const struct enx_frame *frame,
		       const struct enx_rule *rule);

#endif
