/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The fast path of changes.c, for calls from libc. It can only tell that a call
 * is harmless. It takes no reference to a file: one that is closed meanwhile is
 * still a struct file until the grace period ends.
 */
#ifndef KMOD_CHANGES_FASTPATH_H
#define KMOD_CHANGES_FASTPATH_H

#include <linux/fdtable.h>

#include "kmod/call/call.h"

/* Whether enx_memory_is_plain() knows calls with this number. */
bool enx_memory_can_be_plain(u32 number);
/*
 * True if the call changes no hot code, no sealed page and no file's trust. The
 * thread's cache must be current.
 */
bool enx_memory_is_plain(struct enx_thread *thread, const struct pt_regs *regs);

/* False if `fd` is certainly not the process's /proc/self/mem. */
static inline bool enx_memory_may_be_own(unsigned int fd)
{
	const struct file *file;
	bool may;

	enx_probe_lock();
	file = files_lookup_fd_raw(current->files, fd);
	may = file && READ_ONCE(file->private_data) == current->mm;
	enx_probe_unlock();
	return may;
}

#endif
