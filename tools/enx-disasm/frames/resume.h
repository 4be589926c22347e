/* SPDX-License-Identifier: MIT */
/*
 * Rules for code that leaves for another frame than its caller's: longjmp,
 * setcontext, the landing of an exception, a coroutine switch. Once rsp has
 * moved, the way on is found by looking at what the code is about to do.
 */
#ifndef DISASM_RESUME_H
#define DISASM_RESUME_H

#include "propagate.h"

/* Adds patches, and sets `resumes` on the jumps and returns concerned. */
void enx_resume_find(struct enx_program *program, struct enx_body *body,
		     const struct enx_flow *flow);
/* Adds patches for the instructions inside each thunk. */
void enx_resume_find_thunks(struct enx_program *program,
			    const struct enx_body *body);

#endif
