// SPDX-License-Identifier: MIT
#include "vec.h"

#include <err.h>
#include <string.h>
#include <sys/mman.h>

#define DIGIT_BITS 11
#define DIGITS (1U << DIGIT_BITS)
/* Shorter lists go to qsort. */
#define MIN_RADIX_SORT 1024
#define PAGE 4096
#define MIN_HUGE (4 << 20)

/* Page faults would take a tenth of the time for a large library. */
static void *need(char *memory, size_t size)
{
	size_t before = (uintptr_t)memory % PAGE;

	if (!memory)
		errx(EXIT_FAILURE, "out of memory");
	if (size >= MIN_HUGE)
		madvise(memory - before, before + size, MADV_HUGEPAGE);
	return memory;
}

void *enx_alloc(size_t count, size_t size)
{
	return need(calloc(count ? count : 1, size), count * size);
}

void *enx_vec_grow(void *items, size_t *capacity, size_t size)
{
	*capacity = *capacity * 2 + 16;
	return need(reallocarray(items, *capacity, size), *capacity * size);
}

static int compare_keys(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

/* Copies the items in the order of one digit of their keys. */
static void sort_by_digit(const uint64_t *from, uint64_t *to, size_t count,
			  size_t words, int shift)
{
	size_t places[DIGITS] = { 0 }, sum = 0;

	for (size_t i = 0; i < count; i++)
		places[from[i * words] >> shift & (DIGITS - 1)]++;
	for (size_t digit = 0; digit < DIGITS; digit++) {
		sum += places[digit];
		places[digit] = sum - places[digit];
	}
	for (; count--; from += words) {
		uint64_t *item =
			to + places[*from >> shift & (DIGITS - 1)]++ * words;

		for (size_t word = 0; word < words; word++)
			item[word] = from[word];
	}
}

/* qsort would take a tenth of the analyser's time. Equal keys keep their order.
 */
void enx_vec_sort(void *items, size_t count, size_t size)
{
	size_t words = size / sizeof(uint64_t);
	uint64_t *from = items, *to, *spare, differing = 0;
	bool sorted = true;

	for (size_t i = 1; i < count; i++) {
		differing |= from[i * words] ^ *from;
		sorted &= from[i * words] >= from[(i - 1) * words];
	}
	if (sorted)
		return;
	if (count < MIN_RADIX_SORT) {
		qsort(items, count, size, compare_keys);
		return;
	}
	to = spare = need(reallocarray(NULL, count, size), count * size);
	for (; differing; to = from == spare ? items : spare) {
		int shift = __builtin_ctzll(differing);

		sort_by_digit(from, to, count, words, shift);
		differing &= ~((DIGITS - 1ULL) << shift);
		from = to;
	}
	if (from == spare)
		memcpy(items, spare, count * size);
	free(spare);
}

void enx_index_build(struct enx_index *index, const void *items, size_t count,
		     size_t size, uint64_t end)
{
	const uint64_t *keys = items;
	size_t rank = 0, words = size / sizeof(*keys);

	if (count < 2 || count > UINT32_MAX || end <= *keys || end > INT64_MAX)
		return;
	index->start = *keys;
	while ((end - index->start) >> index->shift > count)
		index->shift++;
	for (uint64_t key = index->start; key <= end;
	     key += 1ULL << index->shift) {
		while (rank < count && keys[rank * words] < key)
			rank++;
		vec_push(&index->ranks, rank);
	}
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
