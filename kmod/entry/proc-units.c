// SPDX-License-Identifier: GPL-2.0-only
#include "proc-units.h"

#include <linux/cred.h>
#include <linux/mm.h>
#include <linux/seq_file.h>

#include "kmod/state/state.h"

#define MAX_COMMAND 300

static void show_unit(const struct enx_unit *unit, void *context)
{
	struct seq_file *out = context;

	seq_printf(
		out,
		"unit=\"%s\" kills=%ld audits=%ld unprotected=%ld calls=%ld last_kill=%llu switched=%llu",
		unit->name, atomic_long_read(&unit->kills),
		atomic_long_read(&unit->audits),
		atomic_long_read(&unit->unprotected),
		atomic_long_read(&unit->calls), READ_ONCE(unit->last_kill),
		unit->switched);
	for (int i = 0; i < ENX_RELAXATION_COUNT; i++)
		if (atomic_long_read(&unit->relaxed[i]))
			seq_printf(out, " %s=%ld", enx_relaxation_word(i),
				   atomic_long_read(&unit->relaxed[i]));
	seq_putc(out, '\n');
	if (!uid_eq(out->file->f_cred->euid, GLOBAL_ROOT_UID))
		return;
	for (int i = 0; i < ENX_UNIT_PROGRAMS && unit->programs[i]; i++)
		seq_printf(out, "unit=\"%s\" program=\"%s\"\n", unit->name,
			   unit->programs[i]);
}

static int show(struct seq_file *out, void *unused)
{
	enx_units_visit(show_unit, out);
	return 0;
}

/* A process that uses another back end has not enrolled, but has the library.
 */
static bool has_library(void)
{
	VMA_ITERATOR(mappings, current->mm, 0);
	const struct vm_area_struct *vma;
	char name[sizeof("libenx")] = "";

	mmap_read_lock(current->mm);
	for_each_vma(mappings, vma)
	{
		if (vma->vm_file && vma->vm_flags & VM_EXEC)
			scnprintf(name, sizeof(name), "%pd",
				  enx_user_path(vma->vm_file)->dentry);
		if (!strcmp(name, "libenx"))
			break;
	}
	mmap_read_unlock(current->mm);
	return vma;
}

/* Asked of the opener and of the writer, so that neither can use the other. */
static bool may_switch(void)
{
	bool enrolled;

	rcu_read_lock_sched();
	enrolled = enx_thread_current();
	rcu_read_unlock_sched();
	return !enrolled && current->mm && capable(CAP_SYS_ADMIN) &&
	       !has_library();
}

static int open_units(struct inode *inode, struct file *file)
{
	if (file->f_mode & FMODE_WRITE && !may_switch())
		return -EPERM;
	return single_open(file, show, NULL);
}

static ssize_t write_units(struct file *file, const char __user *data,
			   size_t size, loff_t *position)
{
	char command[MAX_COMMAND] = "", name[ENX_REPORT_NAME_SIZE];
	struct enx_text escaped = enx_text_in(name, sizeof(name));
	const char *audit, *end;

	if (!may_switch())
		return -EPERM;
	if (size >= sizeof(command))
		return -EINVAL;
	if (copy_from_user(command, data, size))
		return -EFAULT;
	strim(command);
	audit = enx_text_after(command, "audit ");
	end = enx_text_after(command, "end ");
	if (!audit && !end)
		return -EINVAL;
	enx_text_escape(&escaped, audit ?: end, "");
	if (!enx_unit_switch(name, audit))
		return -ENOENT;
	pr_notice("enx: switched unit=\"%s\" audit=%d by_pid=%d\n", name,
		  !!audit, task_tgid_nr(current));
	return size;
}

const struct proc_ops enx_proc_units = {
	.proc_open = open_units,
	.proc_read = seq_read,
	.proc_write = write_units,
	.proc_lseek = seq_lseek,
	.proc_release = single_release,
};
