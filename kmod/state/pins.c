// SPDX-License-Identifier: GPL-2.0-only
#include "pins.h"

#include <linux/random.h>

#include "kmod/base/alloc.h"

static u32 page_count_of(const struct enx_pins *pins)
{
	return (pins->mask + 1) / ENX_PINS_PER_PAGE;
}

static void release(struct rcu_head *head)
{
	struct enx_pins *pins = container_of(head, struct enx_pins, rcu);

	for (u32 i = 0; i < page_count_of(pins); i++)
		kfree(pins->pages[i]);
	for (u32 i = 0; i < ENX_FLOW_PAGES; i++)
		kfree(pins->flow[i]);
	kfree(pins);
}

struct enx_pins *enx_pins_new(u32 count)
{
	u32 slots =
		roundup_pow_of_two(max_t(u32, 2 * count, ENX_PINS_PER_PAGE));
	struct enx_pins *pins =
		enx_alloc(struct_size(pins, pages, slots / ENX_PINS_PER_PAGE));

	if (!pins)
		return NULL;
	pins->multiplier = get_random_u64() | 1;
	pins->shift = 64 - ilog2(slots);
	pins->mask = slots - 1;
	refcount_set(&pins->references, 1);
	for (u32 i = 0; i < page_count_of(pins); i++) {
		pins->pages[i] = enx_alloc(PAGE_SIZE);
		if (!pins->pages[i]) {
			release(&pins->rcu);
			return NULL;
		}
	}
	return pins;
}

void enx_pins_add(struct enx_pins *pins, u64 pin)
{
	*enx_pins_slot(pins, pin) = pin;
}

bool enx_pins_have_site(const struct enx_pins *pins, u64 site)
{
	for (u32 at = 0; at <= pins->mask; at++)
		if (pins->pages[at / ENX_PINS_PER_PAGE]
			       [at % ENX_PINS_PER_PAGE] >>
			    16 ==
		    site)
			return true;
	return false;
}

struct enx_pins *enx_pins_get(struct enx_pins __rcu *const *place)
{
	struct enx_pins *pins;

	rcu_read_lock();
	/* It loses its last reference only once another has taken its place. */
	do
		pins = rcu_dereference(*place);
	while (pins && !refcount_inc_not_zero(&pins->references));
	rcu_read_unlock();
	return pins;
}

void enx_pins_put(struct enx_pins *pins)
{
	if (pins && refcount_dec_and_test(&pins->references))
		call_rcu(&pins->rcu, release);
}

void enx_pins_replace(struct enx_pins __rcu **place, struct enx_pins *pins)
{
	enx_pins_put(unrcu_pointer(xchg(place, RCU_INITIALIZER(pins))));
}
