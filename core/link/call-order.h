/* SPDX-License-Identifier: MIT */
/* Works out which system call can follow which. */
#ifndef CORE_CALL_ORDER_H
#define CORE_CALL_ORDER_H

#include <enx/abi.h>

#include "linker.h"

size_t enx_order_room(const struct enx_link *link);
/*
 * Fills in `flow`, which starts as zeros, as does `room`. The parts from
 * `first_late` on came after start-up.
 */
void enx_order_solve(const struct enx_link *link, uint32_t first_late,
		     void *room, struct enx_flow *flow);

static inline void enx_flow_add(struct enx_flow *flow, uint32_t state,
				uint32_t number)
{
	flow->next[state][number / 64] |= 1ULL << number % 64;
}

static inline bool enx_flow_has(const struct enx_flow *flow, uint32_t state,
				uint32_t number)
{
	return flow->next[state][number / 64] >> number % 64 & 1;
}

#endif
