// SPDX-License-Identifier: GPL-2.0-only
#include "unprotected.h"

#include <linux/audit.h>

struct expectation {
	struct hlist_node node;
	const struct task_struct *task; /* only ever compared */
	struct enx_unit *unit; /* holds a reference */
};

/* Never taken in an interrupt. */
static DEFINE_SPINLOCK(lock);
static DEFINE_HASHTABLE(expected, 10);

static struct hlist_head *own_bucket(void)
{
	return &expected[hash_ptr(current, HASH_BITS(expected))];
}

/* The analyser, started during an update, and a user's login need not enrol. */
void enx_unprotected_expect(const struct enx_thread *thread)
{
	struct expectation *entry;

	if (thread->process->unit == &enx_no_unit || thread->updating ||
	    audit_loginuid_set(current))
		return;
	entry = enx_alloc(sizeof(*entry));
	if (!entry)
		return;
	entry->task = current;
	entry->unit = enx_unit_get(thread->process->unit);
	spin_lock(&lock);
	hlist_add_head(&entry->node, own_bucket());
	spin_unlock(&lock);
}

static void release(struct expectation *entry)
{
	hlist_del(&entry->node);
	enx_unit_put(entry->unit);
	kfree(entry);
}

void enx_unprotected_settle(bool enrolled)
{
	struct expectation *entry;

	/* Only a task itself adds its entry, so this cannot miss one. */
	if (hlist_empty(own_bucket()))
		return;
	spin_lock(&lock);
	hlist_for_each_entry(entry, own_bucket(), node)
	{
		if (entry->task != current)
			continue;
		if (!enrolled)
			atomic_long_inc(&entry->unit->unprotected);
		release(entry);
		break;
	}
	spin_unlock(&lock);
}

void enx_unprotected_stop(void)
{
	struct expectation *entry;
	struct hlist_node *next;
	int bucket;

	hash_for_each_safe(expected, bucket, next, entry, node) release(entry);
}
