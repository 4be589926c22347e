/* SPDX-License-Identifier: MIT */
/* Growable arrays. Running out of memory ends the process. */
#ifndef COMMON_VEC_H
#define COMMON_VEC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define VEC(type)                       \
	struct {                        \
		type *items;            \
		size_t count, capacity; \
	}

typedef VEC(uint32_t) enx_words;
typedef VEC(uint64_t) enx_addresses;

#define vec_push(vec, ...)                                                   \
	do {                                                                 \
		if (!(vec)->items || (vec)->count == (vec)->capacity)        \
			(vec)->items =                                       \
				enx_vec_grow((vec)->items, &(vec)->capacity, \
					     sizeof(*(vec)->items));         \
		(vec)->items[(vec)->count] =                                 \
			(__typeof__(*(vec)->items))__VA_ARGS__;              \
		(vec)->count++;                                              \
	} while (0)

#define vec_pop(vec) ((vec)->items[--(vec)->count])
#define vec_last(vec) (&(vec)->items[(vec)->count - 1])

/* The body must not add to `vec`. */
#define vec_for_each(item, vec)                                \
	for (__typeof__(*(vec)->items) *(item) = (vec)->items; \
	     (item) && (item) < (vec)->items + (vec)->count; (item)++)

/* These two are for items whose first member is a uint64_t key. */
#define vec_sort(vec) \
	enx_vec_sort((vec)->items, (vec)->count, sizeof(*(vec)->items))
/* How many items have a key below `key`. */
#define vec_rank(vec, key) \
	enx_vec_rank((vec)->items, (vec)->count, sizeof(*(vec)->items), key)

/* Sorts a list, and leaves each item in it once. */
void enx_addresses_settle(enx_addresses *list);
/* For a list that is sorted. */
bool enx_addresses_hold(const enx_addresses *list, uint64_t item);

/* Zeroed memory. */
void *enx_alloc(size_t count, size_t size);
void *enx_vec_grow(void *items, size_t *capacity, size_t size);
void enx_vec_sort(void *items, size_t count, size_t size);

/* It has no branch on the keys, as half of those would be mispredicted. */
static inline size_t enx_vec_rank(const void *items, size_t count, size_t size,
				  uint64_t key)
{
	const char *keys = items;
	size_t low = 0;

	for (; count > 1; count -= count / 2) {
		size_t middle = low + count / 2;

		low = *(const uint64_t *)(keys + middle * size) < key ? middle :
									low;
	}
	return low + (count && *(const uint64_t *)(keys + low * size) < key);
}

/* For a long list that no longer changes: the rank of evenly spaced keys. */
struct enx_index {
	uint64_t start;
	int shift;
	enx_words ranks;
};

/* `end` is where its keys thin out. Any key may be looked up all the same. */
#define vec_index(index, vec, end)                         \
	enx_index_build(index, (vec)->items, (vec)->count, \
			sizeof(*(vec)->items), end)
/* As vec_rank(). An index of zeros will do. */
#define vec_rank_by(index, vec, key)                      \
	enx_index_rank(index, (vec)->items, (vec)->count, \
		       sizeof(*(vec)->items), key)

void enx_index_build(struct enx_index *index, const void *items, size_t count,
		     size_t size, uint64_t end);

static inline size_t enx_index_rank(const struct enx_index *index,
				    const void *items, size_t count,
				    size_t size, uint64_t key)
{
	uint64_t step = (key - index->start) >> index->shift;
	size_t low = 0;

	if (index->ranks.count && step < index->ranks.count - 1) {
		low = index->ranks.items[step];
		count = index->ranks.items[step + 1] - low;
	}
	return count ? low + enx_vec_rank((const char *)items + low * size,
					  count, size, key) :
		       low;
}

#endif
