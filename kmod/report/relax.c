// SPDX-License-Identifier: GPL-2.0-only
#include "relax.h"

#include "kmod/state/pins.h"

void enx_relax_count(struct enx_call *call, u32 set)
{
	unsigned long relaxed = call->relaxed & set, which;

	call->relaxed &= ~set;
	for_each_set_bit(which, &relaxed, ENX_RELAXATION_COUNT)
	{
		atomic_long_inc(&call->process->relaxed[which]);
		enx_count(relaxed[which], 1);
	}
}

u32 enx_relax_in_force(const struct enx_process *process)
{
	const struct enx_pins *pins = rcu_dereference(process->pins);
	u32 set = READ_ONCE(process->facts.unlisted) ?
			  ENX_RELAXED(UNLISTED_CODE) :
			  0;

	if (!enx_process_is_extended(process))
		return ENX_RELAXED(OLD_RELEASE);
	if (READ_ONCE(process->facts.exempts) & ENX_EXEMPT_SWITCHES)
		set |= ENX_RELAXED(SWITCHED_STACK);
	if (!pins)
		return set;
	if (enx_pins_miss_lookups(pins, READ_ONCE(process->facts.sandboxed)))
		set |= ENX_RELAXED(UNSEEN_LOOKUPS);
	if (pins->flags & ENX_POLICY_ANY_NUMBER)
		set |= ENX_RELAXED(ANY_NUMBER);
	if (process->image.setup.checks & ENX_CHECK_FLOW && !pins->flow[0])
		set |= ENX_RELAXED(NO_FLOW);
	return set;
}
