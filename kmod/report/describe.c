// SPDX-License-Identifier: GPL-2.0-only
#include "describe.h"

#include <linux/cgroup.h>
#include <linux/ctype.h>
#include <linux/jhash.h>
#include <linux/mm.h>
#include <linux/random.h>

#include <enx/exemptions.h>

#include "kmod/base/compat.h"

#define NAME_SIZE 64

static const char *const syscall_names[] = {
#include "syscall-names.h"
};

static void escape(char *to, size_t size, const char *from, const char *also)
{
	struct enx_text text = enx_text_in(to, size);

	enx_text_escape(&text, from, also);
}

/* Another process that shares the memory can replace the executable. */
static const char *find_exe(char buffer[PATH_MAX])
{
	struct file *file;
	const char *path;

	rcu_read_lock();
	file = enx_get_file_rcu(&current->mm->exe_file);
	rcu_read_unlock();
	if (!file)
		return current->comm;
	path = d_path(&file->f_path, buffer, PATH_MAX);
	fput(file);
	return IS_ERR(path) ? current->comm : path;
}

static bool ends_in(const char *name, const char *end)
{
	return strlen(name) > strlen(end) &&
	       !strcmp(name + strlen(name) - strlen(end), end);
}

/*
 * The journal does not say which service a kernel line is about, so the line
 * has to. The unit is the first cgroup in the path that is not a slice; the
 * ones below it may have been named by a user.
 */
static const char *find_unit(char buffer[PATH_MAX])
{
	const char *name;
	int length;

	rcu_read_lock();
	length = cgroup_path(task_dfl_cgroup(current), buffer, PATH_MAX);
	rcu_read_unlock();
	while (length > 0 && (name = strsep(&buffer, "/")))
		if (*name && !ends_in(name, ".slice"))
			return ends_in(name, ".service") ?
				       name + (*name == '_') :
				       "";
	return "";
}

int enx_describe_image(struct enx_image *image)
{
	char *buffer = enx_alloc(PATH_MAX);

	if (!buffer)
		return -ENOMEM;
	escape(image->exe, sizeof(image->exe), find_exe(buffer), "");
	escape(image->unit, sizeof(image->unit), find_unit(buffer), "");
	kfree(buffer);
	image->log_group =
		*image->unit ?
			(u64)jhash(image->unit, strlen(image->unit), 0) << 32 :
			get_random_u64();
	return 0;
}

/* Never an absolute address: the log would give the layout away. */
static u64 locate(char name[NAME_SIZE], u64 ip)
{
	const struct vm_area_struct *vma = vma_lookup(current->mm, ip - 1);
	char raw[NAME_SIZE];

	if (!vma)
		return offset_in_page(ip);
	if (!vma->vm_file) {
		strscpy(name, "[anonymous]", NAME_SIZE);
		return offset_in_page(ip);
	}
	scnprintf(raw, sizeof(raw), "%pd", enx_user_path(vma->vm_file)->dentry);
	escape(name, NAME_SIZE, raw, " ,=");
	return ip - vma->vm_start + (vma->vm_pgoff << PAGE_SHIFT);
}

void enx_describe_site(struct enx_finding *finding, const char *reason, u64 ip)
{
	struct enx_text text =
		enx_text_in(finding->tail, sizeof(finding->tail));
	char name[NAME_SIZE] = "[unknown]";
	u64 offset = offset_in_page(ip);

	if (mmap_read_trylock(current->mm)) {
		offset = locate(name, ip);
		mmap_read_unlock(current->mm);
	}
	text.length =
		scnprintf(text.start, text.size, "reason=%s frame=%s+%#llx",
			  reason, name, offset);
	enx_report_add_cure(&text, finding->id, finding->hint, finding->cure);
	scnprintf(text.start + text.length, text.size - text.length,
		  " frames=%s+%#llx", name, offset);
}

void enx_describe_removal(struct enx_finding *finding, u64 ip)
{
	u32 number = finding->number;
	char cure[NAME_SIZE];

	if (number < ARRAY_SIZE(syscall_names) && syscall_names[number])
		scnprintf(cure, sizeof(cure), ENX_CURE_REMOVED "%s",
			  syscall_names[number]);
	else
		scnprintf(cure, sizeof(cure), ENX_CURE_REMOVED "%u", number);
	finding->cure = cure;
	enx_describe_site(finding, "removed", ip);
	finding->cure = NULL;
}

void enx_describe_order(struct enx_finding *finding, u32 state, u64 ip)
{
	const char *name =
		state < ARRAY_SIZE(syscall_names) ? syscall_names[state] : NULL;
	char reason[NAME_SIZE];

	scnprintf(reason, sizeof(reason), "wrong-order after=%s",
		  name				    ?:
			  state == ENX_FLOW_HANDLER ? "signal" :
						      "unknown");
	enx_describe_site(finding, reason, ip);
}

void enx_describe_program(struct enx_finding *finding, const char *path)
{
	int length = scnprintf(finding->tail, sizeof(finding->tail),
			       "reason=unlisted-program cure=" ENX_CURE_LEARN
			       " program=");

	escape(finding->tail + length, sizeof(finding->tail) - length, path,
	       " ,=");
}

bool enx_describe_walk(struct enx_finding *finding, u64 text, u64 size)
{
	char *tail = finding->tail;

	size = min_t(u64, size, sizeof(finding->tail) - 1);
	if (!size || !enx_user_read(tail, text, size))
		return false;
	tail[size] = '\0';
	while (size--)
		if (!isascii(tail[size]) || !isprint(tail[size]) ||
		    tail[size] == '"')
			tail[size] = '?';
	return true;
}

static const char *name_call(char *buffer, size_t size,
			     const struct enx_finding *finding)
{
	u32 number = finding->number;

	if (in_ia32_syscall())
		scnprintf(buffer, size, "i386:%u", number);
	else if (finding->step == ENX_STEP_ENTRY)
		scnprintf(buffer, size, "x32:%u", number & ~__X32_SYSCALL_BIT);
	else if (number < ARRAY_SIZE(syscall_names) && syscall_names[number])
		return syscall_names[number];
	else
		scnprintf(buffer, size, "%u", number);
	return buffer;
}

int enx_describe_line(char line[ENX_LINE_SIZE], const struct enx_call *call,
		      const struct enx_finding *finding, pid_t pid)
{
	const struct enx_image *image = &call->process->image;
	char number[16];
	const struct enx_report_head head = {
		.check = finding->check,
		.action = finding->fatal ? "kill" :
			  finding->fails ? "errno" :
					   "audit",
		.pid = pid,
		.exe = image->exe,
		.unit = image->unit,
		.syscall = name_call(number, sizeof(number), finding),
	};
	/* Long names push the last frames out, but never the newline. */
	struct enx_text text = enx_text_in(line, ENX_LINE_SIZE - 1);

	enx_text_add(&text, ENX_REPORT_START);
	enx_report_add_head(&text, &head);
	enx_text_add(&text, finding->tail);
	return text.length + scnprintf(line + text.length, 2, "\n");
}
