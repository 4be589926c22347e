/* SPDX-License-Identifier: MIT */
/* Runs the library's checks on one call. Both paths into the gate end here. */
#ifndef LIBENX_VERDICT_H
#define LIBENX_VERDICT_H

#include "libenx/checks/args.h"
#include "libenx/checks/sealed-data.h"
#include "libenx/checks/stack.h"
#include "libenx/checks/values.h"

#define ENX_FAILED (-1)

/* For a walk that has passed by relaxations: whether it may. */
bool enx_verdict_may_relax(struct enx_walk *walk);
/* For one that has failed: a fault that only reports must not hide a fatal one.
 */
void enx_verdict_prefer_fatal(struct enx_walk *walk, const char *kinds);

static inline bool enx_verdict_passes(struct enx_walk *walk, const char *kinds)
{
	return enx_check_stack(walk) && enx_check_args(walk, kinds) &&
	       enx_check_sealed_data(walk, kinds) &&
	       enx_check_values(walk, kinds) &&
	       (!walk->relaxed || enx_verdict_may_relax(walk));
}

/* Gives ENX_VERDICT_* bits, or ENX_FAILED. `kinds` is as in wrappers.def. */
static inline int enx_verdict(struct enx_walk *walk, const char *kinds)
{
	if (!enx_verdict_passes(walk, kinds)) {
		enx_verdict_prefer_fatal(walk, kinds);
		return ENX_FAILED;
	}
	return walk->verdict;
}

#endif
