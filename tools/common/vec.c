// SPDX-License-Identifier: MIT
#include "vec.h"

#include <err.h>

static void *need(void *memory)
{
	if (!memory)
		errx(EXIT_FAILURE, "out of memory");
	return memory;
}

void *enx_alloc(size_t count, size_t size)
{
	return need(calloc(count ? count : 1, size));
}

void *enx_vec_grow(void *items, size_t *capacity, size_t size)
{
	*capacity = *capacity * 2 + 16;
	return need(reallocarray(items, *capacity, size));
}

static int compare_keys(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

void enx_vec_sort(void *items, size_t count, size_t size)
{
	if (count)
		qsort(items, count, size, compare_keys);
}

size_t enx_vec_rank(const void *items, size_t count, size_t size, uint64_t key)
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (*(const uint64_t *)((const char *)items + middle * size) <
		    key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void enx_addresses_settle(enx_addresses *list)
{
	size_t kept = 0;

	vec_sort(list);
	vec_for_each(item, list)
		if (!kept || list->items[kept - 1] != *item)
			list->items[kept++] = *item;
	list->count = kept;
}

bool enx_addresses_hold(const enx_addresses *list, uint64_t item)
{
	size_t rank = vec_rank(list, item);

	return rank < list->count && list->items[rank] == item;
}
