// SPDX-License-Identifier: GPL-2.0-only
/*
 * A probe cannot wait for reclaim, and a cgroup that its page cache has filled
 * is always at its limit. So a charge is forced through, as GFP_ATOMIC's are,
 * and the cgroup's next ordinary charge reclaims the excess. A process could
 * repeat that without end, so it stops at a small overdraft.
 */
#include "alloc.h"

#include <linux/memcontrol.h>

/* In pages. The largest policy fits. */
#define MAX_OVERDRAFT (SZ_512K / PAGE_SIZE)

static bool is_overdrawn(void)
{
	bool over = false;
#ifdef CONFIG_MEMCG
	struct page_counter *counter;

	if (mem_cgroup_disabled())
		return false;
	rcu_read_lock();
	/* The charge itself climbs the same chain. */
	for (counter = &mem_cgroup_from_task(current)->memory; counter && !over;
	     counter = counter->parent)
		over = page_counter_read(counter) >
		       READ_ONCE(counter->max) + MAX_OVERDRAFT;
	rcu_read_unlock();
#endif
	return over;
}

void *enx_alloc(size_t size)
{
	if (is_overdrawn())
		return NULL;
	return kzalloc(size, GFP_ATOMIC | __GFP_ACCOUNT | __GFP_NOWARN);
}
