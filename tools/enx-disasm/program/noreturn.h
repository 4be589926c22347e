/* SPDX-License-Identifier: MIT */
/*
 * Whether the code after a call is the caller's. Without unwind data nothing
 * says so, and the next function would inherit a frame that is not its own.
 */
#ifndef DISASM_NORETURN_H
#define DISASM_NORETURN_H

#include "program.h"

/* The callee never returns, or the next function starts where it would. */
bool enx_call_stops(struct enx_program *program, const struct enx_insn *call);

/* There is another way to what follows, which may be another function's. */
bool enx_call_borders(const struct enx_program *program,
		      const struct enx_insn *call);

/* The system call with this number never returns. */
bool enx_syscall_stops(uint64_t number);

#endif
