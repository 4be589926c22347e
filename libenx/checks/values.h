/* SPDX-License-Identifier: MIT */
/*
 * A part of the check `args`: the paths, commands, addresses and IDs of a call
 * are among those that the profile has for its site. It learns them too.
 */
#ifndef LIBENX_VALUES_H
#define LIBENX_VALUES_H

#include "libenx/report/faults.h"

bool enx_check_values_in_full(struct enx_walk *walk, const char *kinds);

/* `kinds` is as in wrappers.def. On failure, sets the walk's result. */
static inline bool enx_check_values(struct enx_walk *walk, const char *kinds)
{
	return enx_fault_is_in(walk->ignored, ENX_FAULT_UNLEARNED_VALUE) ||
	       enx_check_values_in_full(walk, kinds);
}

#endif
