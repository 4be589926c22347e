// SPDX-License-Identifier: GPL-2.0-only
#include "state.h"

#include <linux/module.h>

#include "kmod/base/counters.h"
#include "pins.h"
#include "programs.h"

DEFINE_HASHTABLE(enx_threads, ENX_THREAD_BITS);
/* Covers changes to the table. Never taken in an interrupt. */
static DEFINE_SPINLOCK(threads_lock);

static struct enx_process *process_new(const struct enx_process *parent)
{
	struct enx_process *process = enx_alloc(sizeof(*process));

	if (!process)
		return NULL;
	if (!try_module_get(THIS_MODULE)) {
		kfree(process);
		return NULL;
	}
	refcount_set(&process->threads, 1);
	atomic_long_set(&process->epoch, 1);
	process->unit = enx_unit_get(parent ? parent->unit : &enx_no_unit);
	if (parent) {
		process->facts = data_race(parent->facts);
		process->image = parent->image;
		enx_shared_list_share(&process->trusted, &parent->trusted);
		enx_shared_list_share(&process->sealed, &parent->sealed);
		enx_shared_list_share(&process->objects, &parent->objects);
		enx_shared_list_share(&process->exemptions,
				      &parent->exemptions);
		RCU_INIT_POINTER(process->pins, enx_pins_get(&parent->pins));
		process->programs = enx_programs_get(&parent->programs);
	}
	enx_count(enrolled, 1);
	return process;
}

static void leave_unit(struct enx_process *process)
{
	struct enx_unit *unit = process->unit;
	const atomic_long_t *tallies = process->tallies;

	atomic_long_add(atomic_long_read(&tallies[ENX_TALLY_by_wrapper]) +
				atomic_long_read(&tallies[ENX_TALLY_sent_back]),
			&unit->calls);
	for (int i = 0; i < ENX_RELAXATION_COUNT; i++)
		if (atomic_long_read(&process->relaxed[i]))
			atomic_long_add(atomic_long_read(&process->relaxed[i]),
					&unit->relaxed[i]);
	enx_unit_put(unit);
}

static void process_put(struct enx_process *process)
{
	if (!refcount_dec_and_test(&process->threads))
		return;
	enx_shared_list_release(&process->trusted);
	enx_shared_list_release(&process->sealed);
	enx_shared_list_release(&process->objects);
	enx_shared_list_release(&process->exemptions);
	enx_pins_replace(&process->pins, NULL);
	enx_programs_put(process->programs);
	leave_unit(process);
	kfree_rcu(process, rcu);
	enx_count(enrolled, -1);
	/* Unloading waits for the probe that we are in to return. */
	module_put(THIS_MODULE);
}

/* Takes over the caller's reference to `process`. */
static struct enx_thread *thread_new(struct task_struct *task,
				     struct enx_process *process)
{
	struct enx_thread *thread;

	if (!process)
		return NULL;
	thread = enx_alloc(sizeof(*thread));
	if (!thread) {
		process_put(process);
		return NULL;
	}
	thread->task = task;
	thread->position.state = ENX_FLOW_ANY;
	thread->process = process;
	thread->signals = thread->few_signals;
	enx_count(threads, 1);
	return thread;
}

struct enx_thread *enx_thread_first(void)
{
	return thread_new(current, process_new(NULL));
}

struct enx_thread *enx_thread_child(const struct enx_thread *parent,
				    struct task_struct *task,
				    bool shares_memory)
{
	if (!shares_memory)
		return thread_new(task, process_new(parent->process));
	refcount_inc(&parent->process->threads);
	return thread_new(task, parent->process);
}

void enx_thread_publish(struct enx_thread *thread)
{
	spin_lock(&threads_lock);
	hash_add_rcu(enx_threads, &thread->node, (unsigned long)thread->task);
	spin_unlock(&threads_lock);
}

void enx_thread_free(struct enx_thread *thread)
{
	spin_lock(&threads_lock);
	hash_del_rcu(&thread->node);
	spin_unlock(&threads_lock);
	if (thread->signals != thread->few_signals)
		kfree(thread->signals);
	for (int i = 0; i < ENX_TALLY_COUNT; i++)
		atomic_long_add(thread->tallies[i],
				&thread->process->tallies[i]);
	process_put(thread->process);
	kfree_rcu(thread, rcu);
	enx_count(threads, -1);
}
