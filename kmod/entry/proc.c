// SPDX-License-Identifier: GPL-2.0-only
#include "proc.h"

#include <linux/cred.h>
#include <linux/pid_namespace.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>

#include "kmod/base/counters.h"
#include "kmod/checks/allowlist.h"
#include "kmod/report/relax.h"
#include "proc-units.h"

static struct proc_dir_entry *directory;

static int show_counters(struct seq_file *out, void *unused)
{
	struct enx_counters total;

	enx_counters_sum(&total);
#define X(name) seq_printf(out, #name " %ld\n", total.name);
	ENX_COUNTERS(X)
#undef X
	return 0;
}

/* The first thread stands for the process. Once that has ended, any does. */
static bool speaks_for_process(struct task_struct *task)
{
	return thread_group_leader(task) ||
	       READ_ONCE(task->group_leader)->flags & PF_EXITING;
}

static void show_process(struct seq_file *out, pid_t pid,
			 const struct enx_thread *thread)
{
	const struct enx_enrolment *setup = &thread->process->image.setup;
	struct enx_facts facts = data_race(thread->process->facts);

	if (!speaks_for_process(thread->task))
		return;
	seq_printf(
		out,
		"pid=%d checks=%u audit=%u jit=%d objects=%u mapless=%u io_uring=%d syscalls=%u lifted=%d relaxed=%u require_full=%d own_audit=%u\n",
		pid, setup->checks, enx_process_audited(thread->process),
		!!(setup->flags & ENX_ENROL_JIT), facts.objects,
		max_t(u32, facts.mapless, facts.walked_mapless), facts.io_uring,
		enx_allowlist_count(thread->process), facts.lifted,
		enx_relax_in_force(thread->process),
		!!(thread->process->image.extension.flags &
		   ENX_EXTEND_REQUIRE_FULL),
		setup->audit);
}

/*
 * One line for each thread, which add up to the process's total. The first
 * thread's line includes the threads that have ended.
 */
static void show_tallies(struct seq_file *out, pid_t pid,
			 const struct enx_thread *thread)
{
	const atomic_long_t *ended = thread->process->tallies;
	bool first = thread_group_leader(thread->task);

	seq_printf(out, "pid=%d", pid);
#define X(name)                                                               \
	seq_printf(                                                           \
		out, " " #name "=%ld",                                        \
		READ_ONCE(thread->tallies[ENX_TALLY_##name]) +                \
			(first ? atomic_long_read(&ended[ENX_TALLY_##name]) : \
				 0));
	ENX_TALLIES(X)
#undef X
	seq_putc(out, '\n');
}

static void show_relaxed(struct seq_file *out, enum enx_relaxation which,
			 long count)
{
	if (count)
		seq_printf(out, " %s=%ld", enx_relaxation_word(which), count);
}

static void show_relaxations(struct seq_file *out, pid_t pid,
			     const struct enx_thread *thread)
{
	if (!speaks_for_process(thread->task))
		return;
	seq_printf(out, "pid=%d", pid);
	for (int i = 0; i < ENX_RELAXATION_COUNT; i++)
		show_relaxed(out, i,
			     atomic_long_read(&thread->process->relaxed[i]));
	seq_putc(out, '\n');
}

typedef void show_thread(struct seq_file *out, pid_t pid,
			 const struct enx_thread *thread);

static void show_if_visible(struct seq_file *out,
			    const struct enx_thread *thread, show_thread *show)
{
	kuid_t reader = out->file->f_cred->euid;
	pid_t pid = task_tgid_vnr(thread->task);

	if (pid && (uid_eq(reader, GLOBAL_ROOT_UID) ||
		    uid_eq(reader, task_uid(thread->task))))
		show(out, pid, thread);
}

/* A task leaves the table before it is released, and is then freed by RCU. */
static int show_each(struct seq_file *out, show_thread *show)
{
	const struct enx_thread *thread;

	for (size_t i = 0; i < HASH_SIZE(enx_threads); i++) {
		rcu_read_lock();
		hlist_for_each_entry_rcu(thread, &enx_threads[i], node)
			show_if_visible(out, thread, show);
		rcu_read_unlock();
		cond_resched();
	}
	return 0;
}

static int list_processes(struct seq_file *out, void *unused)
{
	return show_each(out, show_process);
}

static int list_tallies(struct seq_file *out, void *unused)
{
	return show_each(out, show_tallies);
}

/* The whole machine's counts come first. Those that are 0 are left out. */
static int list_relaxations(struct seq_file *out, void *unused)
{
	struct enx_counters total;

	enx_counters_sum(&total);
	seq_puts(out, "total");
	for (int i = 0; i < ENX_RELAXATION_COUNT; i++)
		show_relaxed(out, i, total.relaxed[i]);
	seq_putc(out, '\n');
	return show_each(out, show_relaxations);
}

int enx_proc_start(void)
{
	directory = proc_mkdir("enx", NULL);
	if (directory &&
	    proc_create_single("counters", 0444, directory, show_counters) &&
	    proc_create_single("processes", 0444, directory, list_processes) &&
	    proc_create_single("relaxations", 0444, directory,
			       list_relaxations) &&
	    proc_create_single("tallies", 0444, directory, list_tallies) &&
	    proc_create("units", 0644, directory, &enx_proc_units))
		return 0;
	enx_proc_stop();
	return -ENOMEM;
}

void enx_proc_stop(void)
{
	proc_remove(directory);
}
