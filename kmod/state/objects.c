// SPDX-License-Identifier: GPL-2.0-only
#include "objects.h"

#include "kmod/base/user-memory.h"

/* In one range that changes: the places where a relocated object has lain. */
#define MAX_RELOCATED 64

static struct enx_range range_of(const struct enx_loaded *object)
{
	return (struct enx_range){ object->start,
				   object->start + object->size };
}

const struct enx_loaded *enx_objects_find(const struct enx_process *process,
					  u64 address)
{
	const struct enx_list_entry *entry;

	enx_shared_list_for_each(entry, &process->objects)
		if (enx_range_holds(range_of(&entry->object), address))
			return &entry->object;
	return NULL;
}

int enx_objects_add(struct enx_process *process, u64 address, u64 size)
{
	struct enx_list_entry entry = {};
	const struct enx_loaded *object = &entry.object, *known;

	if (size != sizeof(*object))
		return -EPROTO;
	if (!enx_user_read(&entry.object, address, size))
		return -EFAULT;
	if (object->flags & ~ENX_LOADED_RELOCATED || !object->size ||
	    object->start >= TASK_SIZE_MAX - object->size)
		return -EINVAL;
	known = enx_objects_find(process, object->start);
	if (known && !memcmp(known, object, sizeof(*object)))
		return 0;
	if (object->flags)
		WRITE_ONCE(process->facts.relocated, true);
	return enx_shared_list_add(&process->objects, &entry);
}

static bool is_among(const u64 *starts, int count, u64 start)
{
	while (count--)
		if (starts[count] == start)
			return true;
	return false;
}

/* An entry never changes, so a newer one has to hide it. */
static bool hide_relocated(struct enx_process *process, struct enx_range range)
{
	const struct enx_list_entry *entry;
	u64 seen[MAX_RELOCATED];
	int count = 0;

	enx_shared_list_for_each(entry, &process->objects) {
		struct enx_list_entry plain = { .object = entry->object };
		u64 start = plain.object.start;

		if (!plain.object.flags ||
		    !enx_ranges_overlap(range_of(&plain.object), range) ||
		    is_among(seen, count, start))
			continue;
		if (count == MAX_RELOCATED)
			return false;
		seen[count++] = start;
		plain.object.flags = 0;
		if (enx_objects_find(process, start) == &entry->object &&
		    enx_shared_list_add(&process->objects, &plain))
			return false;
	}
	return true;
}

void enx_objects_forget_relocation(struct enx_process *process,
				   struct enx_range range)
{
	if (READ_ONCE(process->facts.relocated) &&
	    !hide_relocated(process, range))
		WRITE_ONCE(process->facts.relocated_in_doubt, true);
}

bool enx_objects_is_relocated(const struct enx_process *process, u64 address)
{
	const struct enx_loaded *object;

	if (!READ_ONCE(process->facts.relocated) ||
	    READ_ONCE(process->facts.relocated_in_doubt))
		return false;
	object = enx_objects_find(process, address);
	return object && object->flags & ENX_LOADED_RELOCATED;
}
