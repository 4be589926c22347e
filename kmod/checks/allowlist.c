// SPDX-License-Identifier: GPL-2.0-only
#include "allowlist.h"

#include <enx/syscall-numbers.h>

#include "kmod/memory/unlisted.h"
#include "kmod/report/violation.h"

/* The relaxation that covers the call, -ENOENT if none does, or -EAGAIN. */
static int relaxation_of_number(const struct enx_call *call,
				const struct enx_pins *pins)
{
	u64 site = call->regs->ip;
	int found;

	if (pins->flags & ENX_POLICY_ANY_NUMBER &&
	    enx_pins_have(pins, ENX_PIN(site, ENX_PIN_OPEN)))
		return ENX_RELAX_ANY_NUMBER;
	found = enx_object_has_pin(pins, site - 1, ENX_PIN_MAPLESS);
	if (found)
		return found > 0 ? ENX_RELAX_NO_MAP : found;
	found = enx_table_is_lifted_for(call, pins);
	return found > 0 ? ENX_RELAX_TABLE_LIFTED : found ?: -ENOENT;
}

enum enx_outcome enx_allowlist_check_missing(struct enx_call *call,
					     const struct enx_pins *pins,
					     u32 number)
{
	int relaxation;

	if (test_bit(number, pins->removed))
		return enx_violation_of_removal(call, pins->error);
	/* Untrusted code has been exempted for this very call. */
	if (call->reported & ENX_STEP_ORIGIN &&
	    call->relaxed & ENX_RELAXED(ALLOWED_SITE))
		return ENX_PASS;
	relaxation = relaxation_of_number(call, pins);
	if (relaxation == -EAGAIN)
		return enx_call_replay(call->regs);
	if (relaxation < 0)
		return enx_violation(call, ENX_STEP_TABLE, ENX_CHECK_ALLOWLIST,
				     "not-in-table");
	/*
	 * Nobody has decided whether such a call must be guarded. So it passes
	 * only from an instruction that was written for it; any other gets what
	 * an older kernel would answer.
	 */
	if (number > ENX_LAST_KNOWN_CALL && relaxation != ENX_RELAX_NO_MAP &&
	    !enx_pins_have(pins, ENX_PIN(call->regs->ip, number)) &&
	    !(enx_process_audited(call->process) & ENX_CHECK_ALLOWLIST))
		return enx_call_answer(call->regs, -ENOSYS);
	if (relaxation == ENX_RELAX_TABLE_LIFTED) {
		enx_count(lifted, 1);
		WRITE_ONCE(call->process->facts.lifted, true);
	}
	return enx_relax(call, ENX_STEP_TABLE, relaxation);
}

u32 enx_allowlist_count(const struct enx_process *process)
{
	const struct enx_pins *pins = rcu_dereference(process->pins);

	return pins && process->image.setup.checks & ENX_CHECK_ALLOWLIST ?
		       bitmap_weight(pins->table, NR_syscalls) :
		       0;
}
