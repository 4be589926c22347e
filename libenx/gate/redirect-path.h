/* SPDX-License-Identifier: MIT */
/*
 * The redirect path into the gate, for a guarded call that has reached the
 * kernel with no valid nonce. The module cancels the call and resumes the
 * thread in redirect-path.S, with a struct enx_answer that holds a new nonce.
 * The gate validates the stack, and jumps back to the original syscall
 * instruction.
 */
#ifndef LIBENX_REDIRECT_PATH_H
#define LIBENX_REDIRECT_PATH_H

#include <stdint.h>

#include <enx/abi.h>

/* Gives the rax with which to make the call again: its number, nonce and
 * verdict. */
uint64_t enx_gate_answer(uint64_t *regs, struct enx_answer *answer);

/* The three entries of redirect-path.S, and its end. */
extern const char enx_gate_redirected[], enx_gate_touch[], enx_gate_retry[];
extern const char enx_gate_end[];

#endif
