/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's random numbers, fetched in bulk as that halves their cost. */
#ifndef KMOD_RANDOM_H
#define KMOD_RANDOM_H

#include <linux/percpu.h>
#include <linux/random.h>

#include "compat.h"

struct enx_random_pool {
	unsigned long left;
	u32 halves[256];
};

DECLARE_PER_CPU(struct enx_random_pool, enx_random_pool);

/* Only for probes: they never nest, so the per-CPU pool needs no lock. */
static __always_inline void enx_random_draw(void *to, size_t size)
{
	size_t count = size / sizeof(u32);
	struct enx_random_pool *pool;

	enx_probe_lock();
	pool = this_cpu_ptr(&enx_random_pool);
	if (unlikely(pool->left < count)) {
		get_random_bytes(pool->halves, sizeof(pool->halves));
		pool->left = ARRAY_SIZE(pool->halves);
	}
	pool->left -= count;
	__builtin_memcpy(to, &pool->halves[pool->left], size);
	enx_probe_unlock();
}

static inline u64 enx_random_word(void)
{
	u64 word;

	enx_random_draw(&word, sizeof(word));
	return word;
}

static inline u32 enx_random_half_word(void)
{
	u32 half;

	enx_random_draw(&half, sizeof(half));
	return half;
}

#endif
