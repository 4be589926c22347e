// SPDX-License-Identifier: MIT
#include "verdict.h"

#include "libenx/backend/backend.h"
#include "libenx/base/hints.h"
#include "libenx/report/relaxed.h"

bool enx_verdict_may_relax(struct enx_walk *walk)
{
	uint64_t update_site = enx_backend_can()->update_site;

	/* An update is asked for from inside the object that it is to list. */
	if (update_site && walk->regs[ENX_RIP] == update_site) {
		walk->relaxed &= ~ENX_RELAXED(UNLISTED_CODE);
		walk->verdict &= ~ENX_VERDICT_MAPLESS;
	}
	if (walk->relaxed & ENX_RELAXED(UNLISTED_CODE))
		enx_hints_set_unlisted(true);
	return !walk->relaxed || enx_relaxed_permit(walk);
}

void enx_verdict_prefer_fatal(struct enx_walk *walk, const char *kinds)
{
	uint32_t audited = enx_faults()->audited;
	struct enx_walk strict = *walk;

	strict.ignored |= audited;
	if (enx_fault_is_in(audited, walk->fault) &&
	    !enx_verdict_passes(&strict, kinds))
		*walk = strict;
}
