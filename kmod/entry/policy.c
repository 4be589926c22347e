// SPDX-License-Identifier: GPL-2.0-only
#include "policy.h"

#include <linux/mm.h>
#include <linux/nospec.h>

#include "kmod/checks/allowlist.h"
#include "kmod/checks/flow.h"
#include "kmod/checks/origin.h"
#include "kmod/memory/unlisted.h"
#include "kmod/state/pins.h"

#define BATCH 32

static_assert(NR_syscalls <= ENX_POLICY_CALLS);

/* An object is known by its file and place, as another may take its address. */
static int read_pins(struct enx_pins *pins, u64 address, u32 count)
{
	u64 batch[BATCH];

	for (u32 i = 0; i < count; i++) {
		u64 pin;

		if (i % BATCH == 0 &&
		    !enx_user_read(batch, address + i * sizeof(pin),
				   min_t(u32, count - i, BATCH) * sizeof(pin)))
			return -EFAULT;
		pin = batch[i % BATCH];
		if ((u16)pin >= ENX_POLICY_CALLS && (u16)pin < ENX_PIN_MAPLESS)
			return -EINVAL;
		if ((u16)pin == ENX_PIN_OBJECT || (u16)pin == ENX_PIN_MAPLESS)
			pin = enx_object_pin(pin >> 16, (u16)pin);
		enx_pins_add(pins, pin);
	}
	return 0;
}

static int read_policy(struct enx_pins *pins, u64 address, u32 count)
{
	struct enx_policy policy;
	int error;

	if (!enx_user_read(&policy, address, sizeof(policy)))
		return -EFAULT;
	if (policy.flags & ~ENX_POLICY_FLAGS || policy.error >= ERESTARTSYS)
		return -EINVAL;
	bitmap_from_arr64(pins->table, policy.table, ENX_POLICY_CALLS);
	bitmap_from_arr64(pins->removed, policy.removed, ENX_POLICY_CALLS);
	bitmap_andnot(pins->table, pins->table, pins->removed,
		      ENX_POLICY_CALLS);
	pins->error = policy.error;
	pins->flags = policy.flags;
	if (!mmap_read_trylock(current->mm))
		return -EAGAIN;
	error = read_pins(pins, address + sizeof(policy), count);
	mmap_read_unlock(current->mm);
	return error;
}

int enx_policy_set(struct enx_process *process, u64 address, u64 size, u64 flow)
{
	u64 count = (size - sizeof(struct enx_policy)) / sizeof(u64);
	struct enx_pins *pins;
	int error;

	if (size < sizeof(struct enx_policy) || size % sizeof(u64))
		return -EINVAL;
	if (count > ENX_MAX_PINS)
		return -E2BIG;
	pins = enx_pins_new(count);
	if (!pins)
		return -ENOMEM;
	error = read_policy(pins, address, count);
	if (!error && flow && process->image.setup.checks & ENX_CHECK_FLOW)
		error = enx_flow_read(process, pins, flow);
	if (error) {
		enx_pins_put(pins);
		return error;
	}
	enx_pins_replace(&process->pins, pins);
	enx_process_changed(process);
	return 0;
}

/* For a call that lacks a pin, or that the table lacks. */
static noinline enum enx_outcome check_unusual(struct enx_call *call,
					       const struct enx_pins *pins,
					       u32 number, bool pinned)
{
	u64 site = call->regs->ip;
	enum enx_outcome outcome = ENX_PASS;

	if (number == __NR_restart_syscall && site == call->thread->last_ip)
		return ENX_PASS;
	if (pinned && site == call->setup->raw_site)
		return ENX_PASS;
	if (!pinned && call->setup->checks & ENX_CHECK_ORIGIN)
		outcome = enx_origin_check_unpinned(call, pins);
	if (outcome || test_bit(number, pins->table) ||
	    !(call->setup->checks & ENX_CHECK_ALLOWLIST))
		return outcome;
	return enx_allowlist_check_missing(call, pins, number);
}

enum enx_outcome enx_policy_check(struct enx_call *call)
{
	enum enx_outcome outcome = ENX_PASS;
	const struct enx_pins *pins;
	bool pinned;
	u32 number;

	/* The kernel does nothing for a number that it lacks. */
	if (unlikely(call->number >= NR_syscalls)) {
		enx_flow_lose(call->thread);
		return ENX_PASS;
	}
	if (unlikely(call->thread->updating)) {
		enx_flow_restart(call->thread);
		return ENX_PASS;
	}
	number = array_index_nospec(call->number, NR_syscalls);
	rcu_read_lock_sched();
	pins = rcu_dereference_sched(call->process->pins);
	if (pins) {
		pinned = enx_pins_have(pins, ENX_PIN(call->regs->ip, number));
		if (unlikely(!pinned || !test_bit(number, pins->table)))
			outcome = check_unusual(call, pins, number, pinned);
		if (call->setup->checks & ENX_CHECK_FLOW &&
		    outcome != ENX_DIVERTED)
			outcome = enx_flow_check(call, pins, number, pinned) ?:
					  outcome;
	}
	rcu_read_unlock_sched();
	return outcome;
}
