// SPDX-License-Identifier: MIT
#include "allowlist.h"

#include "libenx/backend/backend.h"
#include "libenx/config/settings.h"
#include "libenx/objects/reach.h"

_Static_assert(ENX_POLICY_CALLS == ENX_MAP_CALLS, "one size of table");

static bool has_every_call(const struct enx_calls *calls)
{
	for (int i = 0; i < ENX_MAP_CALLS / 64; i++)
		if (~calls->bits[i])
			return false;
	return true;
}

/* The ENX_POLICY_* flags that say what the analysis has missed. */
static uint32_t gaps_of(const struct enx_reach *reach)
{
	uint32_t flags = 0;

	if (reach->unbounded & ENX_REACH_ANY_FUNCTION)
		flags |= ENX_POLICY_UNSEEN_LOOKUPS;
	/* The analyser gives every call to an object that it cannot follow. */
	if (reach->unbounded & ENX_REACH_ANY_NUMBER ||
	    has_every_call(&reach->calls))
		flags |= ENX_POLICY_ANY_NUMBER;
	return flags;
}

void enx_check_allowlist_fill(struct enx_draft draft, struct enx_policy *policy)
{
	const struct enx_narrowing *narrowing = &enx_settings()->narrowing;
	const struct enx_process_link *process = enx_reach_of(draft);
	const struct enx_reach *reach = process->link.reach;
	bool takes_gaps = enx_backend_can()->takes_gaps;

	/* If the back end cannot be told of a gap, the table has to cover it.
	 */
	for (int i = 0; i < ENX_MAP_CALLS / 64; i++) {
		policy->table[i] =
			reach->unbounded && !takes_gaps ?
				UINT64_MAX :
				reach->calls.bits[i] | narrowing->added.bits[i];
		policy->removed[i] = narrowing->removed.bits[i];
	}
	policy->error = narrowing->error;
	policy->flags = (process->looks_up ? ENX_POLICY_LOOKS_UP : 0) |
			(takes_gaps ? gaps_of(reach) : 0);
}
