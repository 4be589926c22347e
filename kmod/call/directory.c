// SPDX-License-Identifier: GPL-2.0-only
#include "directory.h"

#include <linux/fcntl.h>
#include <linux/fs_struct.h>
#include <linux/path.h>

/* False unless the call opens or executes a path that may be relative. */
static bool find_start(const struct enx_call *call, int *fd)
{
	const struct pt_regs *regs = call->regs;
	bool has_fd = call->number == __NR_openat ||
		      call->number == __NR_openat2 ||
		      call->number == __NR_execveat;
	char first;

	if (!has_fd && call->number != __NR_open &&
	    call->number != __NR_creat && call->number != __NR_execve)
		return false;
	*fd = has_fd ? (int)regs->di : AT_FDCWD;
	return !enx_user_read(&first, has_fd ? regs->si : regs->di, 1) ||
	       first != '/';
}

/*
 * Dropping the last reference to a path may sleep, so RCU keeps the working
 * directory alive, as in getcwd. A file's last reference is dropped by task
 * work.
 */
static const char *name_start(int fd, char *buffer)
{
	const char *name;
	struct file *file;

	if (fd == AT_FDCWD) {
		struct path pwd;

		rcu_read_lock();
		pwd.mnt = READ_ONCE(current->fs->pwd.mnt);
		pwd.dentry = READ_ONCE(current->fs->pwd.dentry);
		name = d_path(&pwd, buffer, ENX_DIRECTORY_SIZE);
		rcu_read_unlock();
		return name;
	}
	file = fget_raw(fd);
	if (!file)
		return "";
	name = d_path(&file->f_path, buffer, ENX_DIRECTORY_SIZE);
	fput(file);
	return name;
}

size_t enx_directory_describe(const struct enx_call *call,
			      char text[ENX_DIRECTORY_SIZE])
{
	const char *name = "";
	size_t size;
	int fd;

	if (!enx_directory_is_wanted(call->process))
		return 0;
	if (find_start(call, &fd))
		name = name_start(fd, text);
	if (IS_ERR(name))
		name = "";
	size = strlen(name) + 1;
	memmove(text, name, size);
	return size;
}
