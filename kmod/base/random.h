/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's random numbers, fetched in bulk as that halves their cost. */
#ifndef KMOD_RANDOM_H
#define KMOD_RANDOM_H

#include <linux/percpu.h>
#include <linux/random.h>

#include "compat.h"

struct enx_random_pool {
	unsigned long left;
	u64 words[128];
};

DECLARE_PER_CPU(struct enx_random_pool, enx_random_pool);

/* Only for probes: they never nest, so the per-CPU pool needs no lock. */
static inline u64 enx_random_word(void)
{
	struct enx_random_pool *pool;
	u64 word;

	enx_probe_lock();
	pool = this_cpu_ptr(&enx_random_pool);
	if (unlikely(!pool->left)) {
		get_random_bytes(pool->words, sizeof(pool->words));
		pool->left = ARRAY_SIZE(pool->words);
	}
	word = pool->words[--pool->left];
	enx_probe_unlock();
	return word;
}

#endif
