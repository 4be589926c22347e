// SPDX-License-Identifier: GPL-2.0-only
#include "exemptions.h"

#include "kmod/base/user-memory.h"

int enx_exemptions_add(struct enx_process *process, u64 id)
{
	const struct enx_list_entry *head =
		smp_load_acquire(&process->exemptions.head);
	const struct enx_list_entry entry = { .id = id };

	if (head && head->count >= ENX_MAX_EXEMPTIONS)
		return -E2BIG;
	return enx_shared_list_add(&process->exemptions, &entry);
}

int enx_exemptions_read(struct enx_process *process, u64 address, u64 count,
			u64 flags)
{
	int error = 0;
	u64 id;

	if (rcu_access_pointer(process->pins))
		return -EBUSY;
	if (flags & ~(u64)ENX_EXEMPT_FLAGS)
		return -EINVAL;
	if (count > ENX_MAX_EXEMPTIONS)
		return -E2BIG;
	for (u64 i = 0; i < count && !error; i++)
		error = enx_user_read(&id, address + i * sizeof(id),
				      sizeof(id)) ?
				enx_exemptions_add(process, id) :
				-EFAULT;
	if (!error)
		WRITE_ONCE(process->facts.exempts,
			   READ_ONCE(process->facts.exempts) | flags);
	return error;
}

bool enx_exemptions_have(const struct enx_process *process, u64 id)
{
	const struct enx_list_entry *entry;

	enx_shared_list_for_each(entry, &process->exemptions)
		if (entry->id == id)
			return true;
	return false;
}
