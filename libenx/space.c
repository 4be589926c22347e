// SPDX-License-Identifier: MIT
#include "space.h"

/*
 * Another thread may be reusing the slot. It clears the size first and sets it
 * last, so a start read between two equal sizes belongs with them.
 */
static bool late_holds(const struct enx_object *object, uint64_t address)
{
	uint32_t size = __atomic_load_n(&object->size, __ATOMIC_ACQUIRE);
	uint64_t start = __atomic_load_n(&object->start, __ATOMIC_ACQUIRE);

	return size && address - start <= size &&
	       size == __atomic_load_n(&object->size, __ATOMIC_ACQUIRE);
}

const struct enx_object *enx_space_find(const struct enx_space *space,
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
		if (late_holds(&objects[i], address))
			return &objects[i];
	return NULL;
}
