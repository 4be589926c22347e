/* SPDX-License-Identifier: MIT */
/* What becomes of a call that breaks a rule other than those of the walk. */
#ifndef LIBENX_USER_VIOLATION_H
#define LIBENX_USER_VIOLATION_H

#include "libenx/intercept/frame.h"

#include <enx/relaxations.h>

/*
 * Kills the process, unless the check is off or only reports, or the operator
 * has exempted this call here.
 */
void enx_user_violation(struct enx_user_call *call, uint32_t check,
			const char *reason);
/* The same, where `id` is for a whole range of code. True if that is exempt. */
bool enx_user_violation_of_code(struct enx_user_call *call, uint32_t check,
				const char *reason, uint64_t id);
/* The same for one that cannot be exempted, and has another cure. */
void enx_user_refuse(const struct enx_user_call *call, uint32_t check,
		     const char *reason, const char *cure);
/* For a call that the operator has removed. Gives the error that it is to get,
 * or 0. */
uint32_t enx_user_removal(const struct enx_user_call *call);

static inline void enx_user_relax(struct enx_user_call *call,
				  enum enx_relaxation which)
{
	call->relaxed |= 1U << which;
}

#endif
