/* SPDX-License-Identifier: GPL-2.0-only */
/* The one way that a call is refused. */
#ifndef KMOD_VIOLATION_H
#define KMOD_VIOLATION_H

#include "kmod/call/call.h"

/*
 * Reports a violation of `check`, if that check runs. Gives ENX_PASS only if it
 * does not, or only audits, or if the operator has exempted this call here.
 */
enum enx_outcome enx_violation(struct enx_call *call, enum enx_step step,
			       u32 check, const char *reason);
/* The same, where the exemption `id` is for a whole range of code. */
enum enx_outcome enx_violation_of_code(struct enx_call *call,
				       enum enx_step step, u32 check,
				       const char *reason, u64 id);
/* The same for one of `stack` that a switch of stacks would explain. */
enum enx_outcome enx_violation_of_switch(struct enx_call *call,
					 enum enx_step step,
					 const char *reason);
/* The same for a call that the operator has removed. It may get `error`. */
enum enx_outcome enx_violation_of_removal(struct enx_call *call, int error);
/* The same for a call that cannot come in this state of the flow. */
enum enx_outcome enx_violation_of_order(struct enx_call *call, u32 state);
/* The same for a failed walk, which the library describes at `text`. */
enum enx_outcome enx_violation_of_walk(struct enx_call *call, u32 number,
				       u64 text, u32 report_size);

/* Uses a relaxation. ENX_PASS, unless the process requires full protection. */
enum enx_outcome enx_relax(struct enx_call *call, enum enx_step step,
			   enum enx_relaxation which);

#endif
