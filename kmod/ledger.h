/* SPDX-License-Identifier: GPL-2.0-only */
/* A list that only grows at its head, so a fork shares it for one count. */
#ifndef KMOD_LEDGER_H
#define KMOD_LEDGER_H

#include <linux/refcount.h>

#include <enx/abi.h>

/* A file that the loader mapped as code, and where its first byte would lie. */
struct enx_code {
	u64 inode;
	u32 device, generation;
	u64 base;
};

/* Never changes once it is in a list. Holds a reference to `next`. */
struct enx_entry {
	refcount_t references;
	u32 count; /* of this entry and those after it */
	struct enx_entry *next;
	union {
		struct enx_code code;
		struct enx_range range;
	};
};

/* Nothing leaves a list while its owner lives, so readers need no lock. */
struct enx_ledger {
	struct enx_entry *head;
};

#define enx_ledger_for_each(entry, ledger)                       \
	for ((entry) = smp_load_acquire(&(ledger)->head); entry; \
	     (entry) = (entry)->next)

/* Takes the payload of `entry`. 0, -E2BIG or -ENOMEM. */
int enx_ledger_add(struct enx_ledger *ledger, const struct enx_entry *entry);
void enx_ledger_share(struct enx_ledger *to, const struct enx_ledger *from);
void enx_ledger_release(struct enx_ledger *ledger);

#endif
