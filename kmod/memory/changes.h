/* SPDX-License-Identifier: GPL-2.0-only */
/* Calls that would change code, or the library's sealed tables. */
#ifndef KMOD_CHANGES_H
#define KMOD_CHANGES_H

#include <linux/fdtable.h>

#include "kmod/call/call.h"

enum enx_outcome enx_memory_check(struct enx_call *call);
/* For a call that the table allows, as one that it refuses makes no ring. */
enum enx_outcome enx_memory_note_ring(struct enx_call *call);
/* Whether those two look at calls with this number. */
bool enx_memory_watches(u32 number);
/* Whether they look only because the call could write to /proc/self/mem. */
bool enx_memory_is_write(u32 number);

/*
 * False if `fd` is certainly not the process's /proc/self/mem. For a probe. It
 * takes no reference: a file that is closed meanwhile is still
 * a struct file until the grace period ends.
 */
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
