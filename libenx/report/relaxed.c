// SPDX-License-Identifier: MIT
#include "relaxed.h"

#include "libenx/backend/backend.h"
#include "libenx/base/hints.h"
#include "libenx/config/settings.h"

void enx_relaxed_start(void)
{
	const struct enx_settings *settings = enx_settings();

	enx_relaxed_count(enx_backend_can()->relaxed);
	if (enx_settings_reduce(false, false, settings->checks,
				settings->audit))
		enx_relaxed_count(ENX_RELAXED(CHECKS));
}

void enx_relaxed_count(uint32_t set)
{
	for (; set; set &= set - 1)
		__atomic_fetch_add(&enx_hints.relaxed[__builtin_ctz(set)], 1,
				   __ATOMIC_RELAXED);
}

static enum enx_fault fault_of(enum enx_relaxation which)
{
	if (enx_relaxation_check(which) == ENX_CHECK_ARGS)
		return ENX_FAULT_RELAXED_ARGUMENT;
	return enx_relaxation_check(which) == ENX_CHECK_CALLTYPE ?
		       ENX_FAULT_RELAXED_CALL_TYPE :
		       ENX_FAULT_RELAXED;
}

bool enx_relaxed_permit(struct enx_walk *walk)
{
	enum enx_fault fault = fault_of(__builtin_ctz(walk->relaxed));

	if (!enx_settings()->require_full ||
	    walk->ignored & ENX_FAULT_BIT(fault))
		return true;
	walk->fault = fault;
	walk->last_ip = walk->relaxed_ip;
	walk->below_ip = 0;
	walk->likeness = ENX_LIKE_NOTHING;
	return false;
}
