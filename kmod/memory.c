// SPDX-License-Identifier: GPL-2.0-only
#include "memory.h"

#include <linux/magic.h>
#include <linux/mm.h>
#include <linux/mman.h>
#include <linux/mount.h>
#include <uapi/linux/shm.h>
#include <uapi/linux/userfaultfd.h>

#include "compat.h"
#include "violation.h"

/* A write that crosses more mappings than this counts as reaching code. */
#define MAX_CROSSED 256
#define MADV_GUARD_INSTALL 102 /* newer than our headers */

static struct enx_range range_of(u64 start, u64 size)
{
	return (struct enx_range){ start, start + min(size, U64_MAX - start) };
}

static bool is_sealed(const struct enx_process *process, struct enx_range range)
{
	const struct enx_entry *entry;

	enx_ledger_for_each(entry, &process->sealed)
		if (enx_ranges_overlap(entry->range, range))
			return true;
	return false;
}

static enum enx_outcome object(struct enx_call *call, const char *reason)
{
	return enx_violation(call, ENX_STEP_MEMORY, ENX_CHECK_ORIGIN, reason);
}

static enum enx_outcome check_change(struct enx_call *call, u64 start, u64 size)
{
	struct enx_process *process = call->process;
	struct enx_range range = range_of(start, size);

	/* The kernel refuses these, so they change nothing. */
	if (offset_in_page(start) || !size || range.end > TASK_SIZE_MAX)
		return ENX_PASS;
	for (int i = 0; i < ENX_HOT_COUNT; i++)
		if (enx_ranges_overlap(process->image.hot[i], range))
			enx_process_suspect(process);
	if (call->thread->updating || !is_sealed(process, range))
		return ENX_PASS;
	return object(call, "sealed");
}

static enum enx_outcome check_move(struct enx_call *call)
{
	const struct pt_regs *regs = call->regs;
	enum enx_outcome outcome = check_change(call, regs->di, regs->si);

	if (outcome || !(regs->r10 & MREMAP_FIXED))
		return outcome;
	return check_change(call, regs->r8, regs->dx);
}

static bool discards(int advice)
{
	switch (advice) {
	case MADV_DONTNEED:
	case MADV_DONTNEED_LOCKED:
	case MADV_FREE:
	case MADV_REMOVE:
	case MADV_DONTFORK:
	case MADV_WIPEONFORK:
	case MADV_GUARD_INSTALL:
		return true;
	}
	return false;
}

/* Or could become so: mprotect leaves no trace unless it allows writing. */
static bool is_code(const struct vm_area_struct *vma)
{
	return vma->vm_ops && (vma->vm_flags & VM_EXEC ||
			       (vma->vm_flags & (VM_MAYEXEC | VM_WRITE |
						 VM_MAYSHARE)) == VM_MAYEXEC);
}

static bool reaches_code(struct enx_range range)
{
	for (int i = 0; i < MAX_CROSSED; i++) {
		const struct vm_area_struct *vma =
			vma_lookup(current->mm, range.start);

		/* A write stops at the first hole. */
		if (!vma || range.start >= range.end)
			return false;
		if (is_code(vma))
			return true;
		range.start = vma->vm_end;
	}
	return true;
}

static bool is_own_memory(const struct file *file)
{
	return file && file->private_data == current->mm &&
	       file_inode(file)->i_sb->s_magic == PROC_SUPER_MAGIC &&
	       file->f_mode & FMODE_WRITE;
}

/* /proc/self/mem writes through any protection. A position of -1 is its own. */
static enum enx_outcome check_write(struct enx_call *call, loff_t position,
				    u64 size)
{
	struct fd fd = fdget(call->regs->di);
	bool own = is_own_memory(fd_file(fd)), code;
	struct enx_range range;

	if (own && position == -1)
		position = READ_ONCE(fd_file(fd)->f_pos);
	fdput(fd);
	if (likely(!own))
		return ENX_PASS;

	range = range_of(position, size);
	if (!mmap_read_trylock(current->mm))
		return enx_call_replay(call->regs);
	code = reaches_code(range);
	mmap_read_unlock(current->mm);
	if (code || is_sealed(call->process, range))
		return object(call, "writes-code");
	return ENX_PASS;
}

/* Another thread can change the lengths, so assume the most. */
static enum enx_outcome check_vector_write(struct enx_call *call,
					   loff_t position)
{
	return check_write(call, position, MAX_RW_COUNT);
}

/* From now on, code can change without a call that we see. */
static enum enx_outcome lose_sight(struct enx_call *call, bool *cause)
{
	if (READ_ONCE(*cause) && READ_ONCE(call->process->facts.suspect))
		return ENX_PASS;
	enx_process_suspect(call->process);
	WRITE_ONCE(*cause, true);
	return ENX_PASS;
}

static bool is_segment(const struct vm_area_struct *vma)
{
	return vma->vm_flags & VM_MAYSHARE && vma->vm_file &&
	       vma->vm_file->f_path.mnt->mnt_flags & MNT_INTERNAL;
}

static bool has_segment_over_seal(const struct enx_process *process)
{
	const struct enx_entry *entry;

	enx_ledger_for_each(entry, &process->sealed) {
		VMA_ITERATOR(mappings, current->mm, entry->range.start);
		const struct vm_area_struct *vma;

		for_each_vma_range(mappings, vma, entry->range.end)
			if (is_segment(vma))
				return true;
	}
	return false;
}

/* A segment's size is not ours to see until it is attached. */
static enum enx_outcome check_segments(struct enx_call *call)
{
	bool covered;

	if (!mmap_read_trylock(current->mm))
		return enx_call_replay(call->regs);
	covered = has_segment_over_seal(call->process);
	mmap_read_unlock(current->mm);
	return covered ? object(call, "sealed") : ENX_PASS;
}

bool enx_memory_is_write(u32 number)
{
	return number == __NR_write || number == __NR_pwrite64 ||
	       number == __NR_writev || number == __NR_pwritev ||
	       number == __NR_pwritev2;
}

bool enx_memory_watches(u32 number)
{
	switch (number) {
	case __NR_mmap:
	case __NR_munmap:
	case __NR_mprotect:
	case __NR_pkey_mprotect:
	case __NR_remap_file_pages:
	case __NR_madvise:
	case __NR_mremap:
	case __NR_shmat:
	case __NR_ioctl:
	case __NR_io_uring_setup:
	case __NR_io_uring_enter:
		return true;
	}
	return enx_memory_is_write(number);
}

enum enx_outcome enx_memory_check(struct enx_call *call)
{
	struct enx_facts *facts = &call->process->facts;
	const struct pt_regs *regs = call->regs;

	if (unlikely(READ_ONCE(facts->remapped_segment))) {
		enum enx_outcome outcome = check_segments(call);

		if (outcome)
			return outcome;
	}
	/* So that no case below can be missing from that list unnoticed. */
	if (!enx_memory_watches(call->number))
		return ENX_PASS;
	switch (call->number) {
	case __NR_mmap:
		if (!(regs->r10 & MAP_FIXED) || regs->r10 & MAP_FIXED_NOREPLACE)
			return ENX_PASS;
		fallthrough;
	case __NR_munmap:
	case __NR_mprotect:
	case __NR_pkey_mprotect:
		return check_change(call, regs->di, regs->si);
	case __NR_remap_file_pages:
		return check_change(call, regs->di & PAGE_MASK, regs->si);
	case __NR_madvise:
		return discards(regs->dx) ?
			       check_change(call, regs->di, regs->si) :
			       ENX_PASS;
	case __NR_mremap:
		return check_move(call);
	case __NR_shmat:
		if (!(regs->dx & SHM_REMAP) || !regs->si)
			return ENX_PASS;
		lose_sight(call, &facts->remapped_segment);
		return check_change(call, regs->si & PAGE_MASK, PAGE_SIZE);
	case __NR_write:
		return check_write(call, -1, regs->dx);
	case __NR_pwrite64:
		return check_write(call, regs->r10, regs->dx);
	case __NR_writev:
		return check_vector_write(call, -1);
	case __NR_pwritev:
	case __NR_pwritev2:
		return check_vector_write(call, regs->r10);
	case __NR_ioctl:
		if ((u32)regs->si != UFFDIO_REGISTER)
			return ENX_PASS;
		return lose_sight(call, &facts->userfaults);
	case __NR_io_uring_setup:
	case __NR_io_uring_enter:
		return lose_sight(call, &facts->io_uring);
	}
	return ENX_PASS;
}
