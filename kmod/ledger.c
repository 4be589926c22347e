// SPDX-License-Identifier: GPL-2.0-only
#include "ledger.h"

#include "state.h"

int enx_ledger_add(struct enx_ledger *ledger, const struct enx_entry *entry)
{
	struct enx_entry *head = enx_alloc(sizeof(*entry));

	if (!head)
		return -ENOMEM;
	*head = *entry;
	refcount_set(&head->references, 1);
	/* Each lost race adds an entry, so the limit bounds this loop too. */
	do {
		head->next = smp_load_acquire(&ledger->head);
		head->count = head->next ? head->next->count + 1 : 1;
		if (head->count > ENX_MAX_RANGES) {
			kfree(head);
			return -E2BIG;
		}
	} while (cmpxchg(&ledger->head, head->next, head) != head->next);
	return 0;
}

void enx_ledger_share(struct enx_ledger *to, const struct enx_ledger *from)
{
	to->head = smp_load_acquire(&from->head);
	if (to->head)
		refcount_inc(&to->head->references);
}

void enx_ledger_release(struct enx_ledger *ledger)
{
	struct enx_entry *entry = ledger->head;

	while (entry && refcount_dec_and_test(&entry->references)) {
		struct enx_entry *next = entry->next;

		kfree(entry);
		entry = next;
	}
}
