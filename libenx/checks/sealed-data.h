/* SPDX-License-Identifier: MIT */
/*
 * A part of the check `args`: data that the program has sealed, by
 * <enx/seal.h>, has not changed when a guarded call uses it.
 */
#ifndef LIBENX_SEALED_DATA_H
#define LIBENX_SEALED_DATA_H

#include "libenx/base/read-only.h"
#include "libenx/report/faults.h"

/* A call of enx_seal() or enx_unseal(). */
struct enx_sealing {
	uint64_t start, size; /* a size of 0 asks for nothing */
	bool seals;
};

/* Carries the seals into a draft, with that change. Gives 0 or an errno. */
int enx_sealed_data_catch_up(struct enx_draft draft, struct enx_sealing change);

extern ENX_HIDDEN uint32_t enx_sealed_data_count;
bool enx_check_sealed_data_in_full(struct enx_walk *walk, const char *kinds);

/* `kinds` is as in wrappers.def. On failure, sets the walk's result. */
static inline bool enx_check_sealed_data(struct enx_walk *walk,
					 const char *kinds)
{
	return !enx_sealed_data_count ||
	       enx_check_sealed_data_in_full(walk, kinds);
}

#endif
