// SPDX-License-Identifier: GPL-2.0-only
#include "unlisted.h"

#include <linux/mm.h>

#include "trusted-code.h"

/* A search gives up after so many executable mappings that are not trusted. */
#define MAX_UNTRUSTED 64
/* So many mappings of one object are looked at when the loader unmaps it. */
#define MAX_SEGMENTS 64

u64 enx_object_pin(u64 address, u16 what)
{
	return enx_code_pin(vma_lookup(current->mm, address), what);
}

int enx_object_has_pin(const struct enx_pins *pins, u64 address, u16 what)
{
	u64 pin;

	if (!mmap_read_trylock(current->mm))
		return -EAGAIN;
	pin = enx_object_pin(address, what);
	mmap_read_unlock(current->mm);
	return enx_pins_have(pins, pin);
}

static bool is_undescribed(const struct enx_pins *pins,
			   const struct vm_area_struct *vma)
{
	u64 pin = enx_code_pin(vma, ENX_PIN_OBJECT);

	return pin && !enx_pins_have(pins, pin);
}

static bool find_unlisted(struct enx_process *process,
			  const struct enx_pins *pins)
{
	u64 last = READ_ONCE(process->facts.last_unlisted);
	VMA_ITERATOR(mappings, current->mm, 0);
	const struct vm_area_struct *vma = vma_lookup(current->mm, last);
	int left = MAX_UNTRUSTED;

	if (is_undescribed(pins, vma) && enx_code_is_trusted_at(process, last))
		return true;
	for (int i = 0;
	     i < 2 * ENX_MAX_MAPPINGS && left && (vma = vma_next(&mappings));
	     i++) {
		if (!is_undescribed(pins, vma))
			continue;
		if (enx_code_is_trusted_at(process, vma->vm_start)) {
			WRITE_ONCE(process->facts.last_unlisted, vma->vm_start);
			return true;
		}
		left--;
	}
	return false;
}

static int is_mapped(struct enx_process *process, const struct enx_pins *pins)
{
	bool found;

	if (!enx_unlisted_is_possible(process))
		return 0;
	if (!mmap_read_trylock(current->mm))
		return -EAGAIN;
	found = find_unlisted(process, pins);
	mmap_read_unlock(current->mm);
	return found;
}

int enx_table_is_lifted(struct enx_process *process,
			const struct enx_pins *pins)
{
	if (enx_pins_miss_lookups(pins, READ_ONCE(process->facts.sandboxed)))
		return 1;
	return is_mapped(process, pins);
}

int enx_table_is_lifted_for(const struct enx_call *call,
			    const struct enx_pins *pins)
{
	int trusted = call->allowed_code ? 1 : enx_code_is_trusted(call);

	/* Other code gets this far only if `origin` has let it. */
	return trusted > 0 ? enx_table_is_lifted(call->process, pins) :
	       trusted	   ?:
			     1;
}

static u32 count_undescribed(const struct enx_process *process,
			     struct enx_range range)
{
	VMA_ITERATOR(mappings, current->mm, range.start);
	const struct vm_area_struct *vma;
	const struct enx_pins *pins;
	u32 count = 0, left = MAX_SEGMENTS;

	rcu_read_lock();
	pins = rcu_dereference(process->pins);
	for_each_vma_range(mappings, vma, range.end) {
		if (!pins || !left--)
			break;
		count += is_undescribed(pins, vma);
	}
	rcu_read_unlock();
	return count;
}

enum enx_outcome enx_unlisted_note_unmapping(struct enx_call *call)
{
	struct enx_range range = { call->regs->di,
				   call->regs->di + call->regs->si };
	struct enx_facts *facts = &call->process->facts;
	u32 unlisted = READ_ONCE(facts->unlisted);

	if (!unlisted || range.end <= range.start ||
	    !enx_call_is_by_loader(call))
		return ENX_PASS;
	if (!mmap_read_trylock(current->mm))
		return enx_call_replay(call->regs);
	unlisted -= min(unlisted, count_undescribed(call->process, range));
	mmap_read_unlock(current->mm);
	WRITE_ONCE(facts->unlisted, unlisted);
	return ENX_PASS;
}
