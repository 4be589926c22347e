// SPDX-License-Identifier: MIT
#include "space.h"

void enx_space_note(struct enx_space *space, const struct enx_object *object,
		    uint32_t slot)
{
	uint64_t first = object->start >> ENX_GUESS_SHIFT;
	uint64_t last = (object->start + object->size) >> ENX_GUESS_SHIFT;

	for (uint64_t at = first;
	     slot <= UINT8_MAX && at <= last && at - first < ENX_GUESSES; at++)
		space->guesses[at % ENX_GUESSES] = slot;
}

const struct enx_object *enx_space_search(const struct enx_space *space,
					  uint64_t address)
{
	const struct enx_object *objects = space->objects;
	uint32_t low = 0, high = space->initial;

	while (low < high) {
		uint32_t middle = (low + high) / 2;

		if (address < objects[middle].start)
			high = middle;
		else if (enx_object_holds(&objects[middle], address))
			return &objects[middle];
		else
			low = middle + 1;
	}
	for (uint32_t i = space->initial; i < enx_space_count(space); i++)
		if (enx_slot_holds(&objects[i], address))
			return &objects[i];
	return NULL;
}

bool enx_space_is_current(const struct enx_space *space,
			  const struct enx_object *object, uint64_t address)
{
	struct enx_object scratch;

	return !(object->flags & ENX_OBJECT_LATE) ||
	       space->identify(address, object, &scratch) == object;
}

bool enx_space_is_mapless_name(const struct enx_space *space, uint32_t name)
{
	uint32_t count =
		__atomic_load_n(&space->mapless_name_count, __ATOMIC_ACQUIRE);

	if (count == ENX_EVERY_NAME)
		return true;
	while (count--)
		if (space->mapless_names[count] == name)
			return true;
	return false;
}
