// SPDX-License-Identifier: MIT
#include "faults.h"

#include "libenx/backend/backend.h"
#include "libenx/base/read-only.h"
#include "libenx/config/profile.h"
#include "libenx/config/settings.h"

struct enx_faults enx_faults_settled ENX_FIXED;

/*
 * Applies the mode that one fault has to itself. A back end that takes every
 * report for a failed walk would kill for a fault that is only to be reported,
 * so there it is ignored.
 */
static void narrow(enum enx_fault fault, enum enx_narrow how)
{
	struct enx_faults *faults = &enx_faults_settled;
	uint32_t bit = ENX_FAULT_BIT(fault);

	if (how == ENX_NARROW_AUDIT)
		faults->audited |= bit;
	faults->ignored &= ~bit;
	if (how == ENX_NARROW_OFF ||
	    !(enx_settings()->checks & enx_fault_check(fault)) ||
	    (!enx_backend_can()->reports_by_check && faults->audited & bit))
		faults->ignored |= bit;
}

void enx_faults_start(void)
{
	const struct enx_profile *profile = enx_profile();
	const struct enx_settings *settings = enx_settings();
	uint32_t checks = settings->checks & enx_backend_can()->offered;
	struct enx_faults *faults = &enx_faults_settled;

	for (int fault = ENX_FAULT_NONE + 1; fault < ENX_FAULT_COUNT; fault++) {
		if (!(checks & enx_fault_check(fault)))
			faults->ignored |= ENX_FAULT_BIT(fault);
		if (settings->audit & enx_fault_check(fault))
			faults->audited |= ENX_FAULT_BIT(fault);
	}
	narrow(ENX_FAULT_WRONG_TYPE,
	       settings->types == ENX_TYPES_AUDIT   ? ENX_NARROW_AUDIT :
	       settings->types == ENX_TYPES_ENFORCE ? ENX_NARROW_ENFORCE :
						      ENX_NARROW_OFF);
	narrow(ENX_FAULT_UNLEARNED,
	       profile ? profile->text.edges : ENX_NARROW_OFF);
	narrow(ENX_FAULT_UNLISTED_PROGRAM,
	       profile ? profile->text.programs : ENX_NARROW_OFF);
	/* Learning finds no fault, but has to be shown each argument. */
	narrow(ENX_FAULT_UNLEARNED_VALUE, profile ? profile->text.arguments :
					  *settings->learn ? ENX_NARROW_AUDIT :
							     ENX_NARROW_OFF);
	faults->skip_walk = !(checks & (ENX_CHECK_STACK | ENX_CHECK_CALLTYPE));
}
