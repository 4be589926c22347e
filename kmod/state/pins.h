/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A process's policy as the module keeps it. The table is the set of system
 * calls that the process may make. A pin ties one syscall instruction to one
 * number that it may issue; the pins form a hash set with open addressing.
 */
#ifndef KMOD_PINS_H
#define KMOD_PINS_H

#include <linux/bitmap.h>
#include <linux/rcupdate.h>
#include <linux/refcount.h>

#include <enx/abi.h>

/* The set is kept in single pages: a probe cannot wait for a larger block. */
#define ENX_PINS_PER_PAGE (PAGE_SIZE / sizeof(u64))

#define ENX_FLOW_ROWS_PER_PAGE (PAGE_SIZE * 8 / ENX_FLOW_CALLS)
#define ENX_FLOW_PAGES (ENX_FLOW_CALLS / ENX_FLOW_ROWS_PER_PAGE)

/* Never changes once a process has it. Forks share it; readers use RCU. */
struct enx_pins {
	u64 multiplier; /* random, so that nobody can make pins collide */
	u32 shift, mask;
	DECLARE_BITMAP(table, ENX_POLICY_CALLS); /* without those removed */
	DECLARE_BITMAP(removed, ENX_POLICY_CALLS);
	u32 error, flags; /* as in struct enx_policy */
	/* The rows of a struct enx_flow, or NULLs. */
	unsigned long *flow[ENX_FLOW_PAGES];
	u64 learning; /* as in struct enx_flow */
	refcount_t references;
	struct rcu_head rcu;
	u64 *pages[]; /* at most half full; 0 is a free slot */
};

/* With room for `count` pins, or NULL. */
struct enx_pins *enx_pins_new(u32 count);
void enx_pins_add(struct enx_pins *pins, u64 pin);
/* Whether any number is pinned to `site`. Scans the whole set. */
bool enx_pins_have_site(const struct enx_pins *pins, u64 site);

/* A new reference to what is in `place`. */
struct enx_pins *enx_pins_get(struct enx_pins __rcu *const *place);
void enx_pins_put(struct enx_pins *pins);
/* Takes over the caller's reference. */
void enx_pins_replace(struct enx_pins __rcu **place, struct enx_pins *pins);

/* The slot that holds the pin, or the free one where it would go. */
static inline u64 *enx_pins_slot(const struct enx_pins *pins, u64 pin)
{
	for (u32 at = pin * pins->multiplier >> pins->shift;;
	     at = (at + 1) & pins->mask) {
		u64 *slot = &pins->pages[at / ENX_PINS_PER_PAGE]
					[at % ENX_PINS_PER_PAGE];

		if (*slot == pin || !*slot)
			return slot;
	}
}

/* Whether the process can look up functions that its table does not cover. */
static inline bool enx_pins_miss_lookups(const struct enx_pins *pins,
					 bool sandboxed)
{
	return pins->flags & ENX_POLICY_UNSEEN_LOOKUPS ||
	       (pins->flags & ENX_POLICY_LOOKS_UP && sandboxed);
}

static inline bool enx_pins_have(const struct enx_pins *pins, u64 pin)
{
	return *enx_pins_slot(pins, pin);
}

#endif
