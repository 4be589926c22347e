/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A list that only grows at its head. A forked process shares its parent's
 * entries by taking one reference, whatever their number.
 */
#ifndef KMOD_SHARED_LIST_H
#define KMOD_SHARED_LIST_H

#include <linux/refcount.h>

#include <enx/abi.h>

/* A file that the loader mapped as code, and where its first byte would lie. */
struct enx_code {
	u64 inode;
	u32 device, generation;
	u64 base;
};

/* Never changes once it is in a list. Holds a reference to `next`. */
struct enx_list_entry {
	refcount_t references;
	u32 count; /* of this entry and those after it */
	struct enx_list_entry *next;
	union {
		struct enx_code code;
		struct enx_range range;
		struct enx_loaded object;
		u64 id;
	};
};

/* Nothing leaves a list while its owner lives, so readers need no lock. */
struct enx_shared_list {
	struct enx_list_entry *head;
};

#define enx_shared_list_for_each(entry, list)                  \
	for ((entry) = smp_load_acquire(&(list)->head); entry; \
	     (entry) = (entry)->next)

/* Takes the payload of `entry`. 0, -E2BIG or -ENOMEM. */
int enx_shared_list_add(struct enx_shared_list *list,
			const struct enx_list_entry *entry);
void enx_shared_list_share(struct enx_shared_list *to,
			   const struct enx_shared_list *from);
void enx_shared_list_release(struct enx_shared_list *list);

#endif
