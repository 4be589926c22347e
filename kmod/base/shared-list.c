// SPDX-License-Identifier: GPL-2.0-only
#include "shared-list.h"

#include "alloc.h"

int enx_shared_list_add(struct enx_shared_list *list,
			const struct enx_list_entry *entry)
{
	struct enx_list_entry *head = enx_alloc(sizeof(*entry));

	if (!head)
		return -ENOMEM;
	*head = *entry;
	refcount_set(&head->references, 1);
	/* Each lost race adds an entry, so the limit bounds this loop too. */
	do {
		head->next = smp_load_acquire(&list->head);
		head->count = head->next ? head->next->count + 1 : 1;
		if (head->count > ENX_MAX_RANGES) {
			kfree(head);
			return -E2BIG;
		}
	} while (cmpxchg(&list->head, head->next, head) != head->next);
	return 0;
}

void enx_shared_list_share(struct enx_shared_list *to,
			   const struct enx_shared_list *from)
{
	to->head = smp_load_acquire(&from->head);
	if (to->head)
		refcount_inc(&to->head->references);
}

void enx_shared_list_release(struct enx_shared_list *list)
{
	struct enx_list_entry *entry = list->head;

	while (entry && refcount_dec_and_test(&entry->references)) {
		struct enx_list_entry *next = entry->next;

		kfree(entry);
		entry = next;
	}
}
