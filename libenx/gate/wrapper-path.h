/* SPDX-License-Identifier: MIT */
/*
 * The wrapper path into the gate, for a call to a function that the library
 * wraps. wrapper-path.S saves the caller's registers in a frame (<enx/gate-
 * frame.h>) and calls enx_gate_choose(). If that asks for an authorisation, it
 * makes the request and calls enx_gate_validate(). It then calls libc, with the
 * nonce in its frame.
 *
 * The authorisation comes before the walk, so an attacker who jumps in after
 * the walk has no nonce. One who jumps to the authorisation gets a nonce, but
 * the walk follows.
 */
#ifndef LIBENX_WRAPPER_PATH_H
#define LIBENX_WRAPPER_PATH_H

#include <stdint.h>

/* Comes back in rax and rdx. */
struct enx_route {
	uint64_t target;
	uint64_t detail;
};

/* Gives a function to jump to, or 0 and the rdx for ENX_OP_AUTHORISE. */
struct enx_route enx_gate_choose(uint64_t *regs, uint32_t index);

/*
 * Trusts only the stack pointer, read-only data and the module's answer. Gives
 * the function and the verdict. If that is negative, the nonce is dropped, and
 * the call takes the redirect path.
 */
struct enx_route enx_gate_validate(uint64_t *regs, uint32_t index,
				   uint32_t number, uint64_t root,
				   uint64_t stack_end);

/* The addresses after the authorisation, and after the call of libc. */
extern const char enx_gate_authorised[], enx_gate_called[];

#endif
