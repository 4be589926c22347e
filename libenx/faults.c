// SPDX-License-Identifier: MIT
#include "faults.h"

#include "tables.h"

/*
 * A module of the first release takes any report for a failed walk. That serves
 * for a fault that kills, but not for one that is only to be reported.
 */
static void narrow(enum enx_fault fault, enum enx_narrow how)
{
	struct enx_faults *faults = &enx_tables.faults;
	uint32_t bit = ENX_FAULT_BIT(fault);

	if (how == ENX_NARROW_AUDIT)
		faults->audited |= bit;
	faults->ignored &= ~bit;
	if (how == ENX_NARROW_OFF ||
	    !(enx_tables.settings.checks & enx_fault_check(fault)) ||
	    (enx_tables.old_module && faults->audited & bit))
		faults->ignored |= bit;
}

void enx_faults_settle(void)
{
	const struct enx_profile *profile = enx_tables.profile;
	const struct enx_settings *settings = &enx_tables.settings;
	uint32_t checks = settings->checks & enx_tables.status.offered;
	struct enx_faults *faults = &enx_tables.faults;

	for (int fault = ENX_FAULT_NONE + 1; fault < ENX_FAULT_COUNT; fault++) {
		if (!(checks & enx_fault_check(fault)))
			faults->ignored |= ENX_FAULT_BIT(fault);
		if (settings->audit & enx_fault_check(fault))
			faults->audited |= ENX_FAULT_BIT(fault);
	}
	narrow(ENX_FAULT_UNLEARNED,
	       profile ? profile->text.edges : ENX_NARROW_OFF);
	narrow(ENX_FAULT_UNLISTED_PROGRAM,
	       profile ? profile->text.programs : ENX_NARROW_OFF);
	faults->skip_walk = !(checks & (ENX_CHECK_STACK | ENX_CHECK_CALLTYPE));
}
