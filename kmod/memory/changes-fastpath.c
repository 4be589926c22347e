// SPDX-License-Identifier: GPL-2.0-only
#include "changes-fastpath.h"

#include <linux/mman.h>
#include <uapi/linux/userfaultfd.h>

#include "ranges.h"

/* Shrinks the gap to that side of `taken` on which `address` lies. */
static void avoid(struct enx_range *gap, struct enx_range taken, u64 address)
{
	if (taken.end <= address)
		gap->start = max(gap->start, taken.end);
	else
		gap->end = min(gap->end, taken.start);
}

/* A program keeps to one region for a while, so the gap is remembered. */
static noinline bool find_gap(struct enx_thread *thread, struct enx_range range)
{
	const struct enx_process *process = thread->process;
	struct enx_range gap = { 0, U64_MAX };
	const struct enx_list_entry *entry;

	for (int i = 0; i < ENX_HOT_COUNT; i++)
		avoid(&gap, process->image.hot[i], range.start);
	enx_shared_list_for_each(entry, &process->sealed)
		avoid(&gap, entry->range, range.start);
	thread->cache.gap = gap;
	return range.end <= gap.end;
}

static __always_inline bool is_in_gap(struct enx_thread *thread,
				      struct enx_range range)
{
	const struct enx_range *gap = &thread->cache.gap;

	if (READ_ONCE(thread->process->facts.relocated))
		return false;
	return (gap->start <= range.start && range.end <= gap->end) ||
	       !range.end || find_gap(thread, range);
}

/* A file that is mapped shared loses its trust if it is open for writing. */
static bool is_plain_mapping(const struct pt_regs *regs)
{
	const struct file *file;
	bool plain;

	if (regs->r10 & MAP_FIXED)
		return false;
	if (regs->r10 & MAP_ANONYMOUS || !(regs->r10 & MAP_SHARED))
		return true;
	enx_probe_lock();
	file = files_lookup_fd_raw(current->files, regs->r8);
	plain = file && !(data_race(file->f_mode) & FMODE_WRITE);
	enx_probe_unlock();
	return plain;
}

bool enx_memory_can_be_plain(u32 number)
{
	return number == __NR_mmap || number == __NR_munmap ||
	       number == __NR_mprotect || number == __NR_madvise ||
	       number == __NR_brk || number == __NR_ioctl;
}

bool enx_memory_is_plain(struct enx_thread *thread, const struct pt_regs *regs)
{
	u32 number = regs->orig_ax;

	if (number == __NR_mmap)
		return is_plain_mapping(regs);
	if (number == __NR_ioctl)
		return _IOC_TYPE(regs->si) != UFFDIO;
	if (number == __NR_brk)
		return is_in_gap(thread, enx_range_of_brk(regs->di));
	return is_in_gap(thread,
			 enx_range_begun(untagged_addr(regs->di), regs->si));
}
