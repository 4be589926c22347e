/* SPDX-License-Identifier: MIT */
/* The gate: gate.S, and the C that it calls. */
#ifndef LIBENX_GATE_H
#define LIBENX_GATE_H

/* A wrapper's frame: the nonce's slot, then the registers in DWARF's order. */
#define ENX_FRAME_NONCE 0
#define ENX_FRAME_REGS 8
#define ENX_FRAME_INDEX 144
#define ENX_FRAME_RELAXED 148
#define ENX_FRAME_SIZE 152
/* Until the authorisation, r11's, rsp's and rip's slots hold values for it. */
#define ENX_FRAME_VALUE_0 11
#define ENX_FRAME_VALUE_1 7
#define ENX_FRAME_VALUE_2 16

#ifndef __ASSEMBLER__
#include <stdint.h>

#include <enx/abi.h>

/* Comes back in rax and rdx. */
struct enx_route {
	uint64_t target;
	int64_t detail;
};

/* The last step of start-up before the tables are closed. */
void enx_gate_start(void);

/*
 * Runs before any authorisation. Gives a target to jump to, or none and the
 * system call to authorise, as ENX_OP_AUTHORISE takes it.
 */
struct enx_route enx_gate_choose(uint64_t *regs, uint32_t index);

/*
 * Runs after it, on what the module saw and said. Gives the target and the
 * verdict, or a negative one if the call has to take the second way.
 */
struct enx_route enx_gate_validate(uint64_t *regs, uint32_t index,
				   uint32_t number, uint64_t root,
				   uint64_t stack_end);

/* The second way. Gives the rax with which to make the call again. */
uint64_t enx_gate_answer(uint64_t *regs, struct enx_answer *answer);

extern const char enx_gate_sent_back[], enx_gate_touch[], enx_gate_retry[];
extern const char enx_gate_end[];
extern const char enx_gate_authorised[], enx_gate_called[];
#endif

#endif
