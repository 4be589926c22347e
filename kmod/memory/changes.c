// SPDX-License-Identifier: GPL-2.0-only
#include "changes.h"

#include <linux/magic.h>
#include <linux/mm.h>
#include <linux/mman.h>
#include <uapi/linux/shm.h>
#include <uapi/linux/userfaultfd.h>

#include "kmod/base/compat.h"
#include "ranges.h"
#include "kmod/state/objects.h"
#include "seals.h"
#include "kmod/report/violation.h"

/* A write that crosses more mappings than this counts as reaching code. */
#define MAX_CROSSED 256

static bool touches_hot_code(const struct enx_process *process,
			     struct enx_range range)
{
	for (int i = 0; i < ENX_HOT_COUNT; i++)
		if (enx_ranges_overlap(process->image.hot[i], range))
			return true;
	return false;
}

static bool can_alter_code(const struct enx_call *call)
{
	return (call->number != __NR_mprotect &&
		call->number != __NR_pkey_mprotect) ||
	       call->regs->dx & PROT_WRITE;
}

/*
 * Without enx, a range that is too long would end in a hole. So the call gets
 * the error for that, and does nothing.
 */
static enum enx_outcome refuse_overrun(struct enx_call *call,
				       struct enx_range range)
{
	u64 start = untagged_addr(call->regs->di);
	bool remaps = call->number == __NR_mremap;

	if ((!remaps && call->number != __NR_madvise) || range.start < start ||
	    (remaps && call->regs->r10 & MREMAP_FIXED &&
	     range.start == call->regs->r8) ||
	    !enx_seals_meet(call, range) ||
	    enx_seals_meet(call, (struct enx_range){ start, start + 1 }))
		return ENX_PASS;
	return enx_seals_deny(call, remaps ? EFAULT : ENOMEM);
}

static enum enx_outcome check_ranges(struct enx_call *call)
{
	struct enx_range ranges[ENX_CALL_RANGES];
	int count = enx_ranges_of(call, ranges);
	enum enx_outcome outcome = ENX_PASS;

	if (count < 0)
		return enx_call_replay(call->regs);
	for (int i = 0; i < count && !outcome; i++) {
		if (touches_hot_code(call->process, ranges[i]))
			enx_process_doubt_hot_code(call->process);
		if (can_alter_code(call))
			enx_objects_forget_relocation(call->process, ranges[i]);
		outcome = refuse_overrun(call, ranges[i]) ?:
				  enx_seals_check(call, ranges[i], "sealed");
	}
	return outcome;
}

/*
 * A read-only mapping counts too: mprotect can make it executable later, and
 * nothing would then show that it has been written to.
 */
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

/*
 * A write to /proc/self/mem ignores page protections. A `position` of -1 means
 * the file's current one.
 */
static enum enx_outcome check_write(struct enx_call *call, loff_t position,
				    u64 size)
{
	struct fd fd = fdget(call->regs->di);
	bool own = is_own_memory(fd_file(fd)), code;
	enum enx_outcome outcome;
	struct enx_range range;

	if (own && position == -1)
		position = READ_ONCE(fd_file(fd)->f_pos);
	fdput(fd);
	if (likely(!own))
		return ENX_PASS;

	range.start = untagged_addr((u64)position);
	range.end = range.start + min(size, U64_MAX - range.start);
	outcome = enx_seals_check(call, range, "writes-code");
	if (outcome || call->reported & ENX_STEP_SEAL)
		return outcome;
	if (!mmap_read_trylock(current->mm))
		return enx_call_replay(call->regs);
	code = reaches_code(range);
	mmap_read_unlock(current->mm);
	return code ? enx_violation(call, ENX_STEP_MEMORY, ENX_CHECK_ORIGIN,
				    "writes-code") :
		      ENX_PASS;
}

/* Another thread can change the lengths, so assume the most. */
static enum enx_outcome check_vector_write(struct enx_call *call,
					   loff_t position)
{
	return check_write(call, position, MAX_RW_COUNT);
}

/* From now on, code can change without a call that we see. */
static void note_unseen_changes(struct enx_call *call, bool *cause)
{
	if (READ_ONCE(*cause) &&
	    READ_ONCE(call->process->facts.hot_code_in_doubt))
		return;
	enx_process_doubt_hot_code(call->process);
	WRITE_ONCE(*cause, true);
}

static enum enx_outcome check_userfaultfd(struct enx_call *call)
{
	struct enx_process *process = call->process;

	if ((u32)call->regs->si != UFFDIO_REGISTER)
		return READ_ONCE(process->facts.userfaults) ?
			       enx_seals_verify(call) :
			       ENX_PASS;
	if (process->image.hot_in_tmpfs)
		note_unseen_changes(call, &process->facts.userfaults);
	WRITE_ONCE(process->facts.userfaults, true);
	return check_ranges(call);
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
	case __NR_process_madvise:
	case __NR_mremap:
	case __NR_brk:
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
	enum enx_outcome outcome = ENX_PASS;

	if (unlikely(READ_ONCE(facts->remapped_segment)))
		outcome = enx_seals_verify(call);
	/*
	 * The fast path relies on enx_memory_watches(). Asking it here too
	 * means that a case missing from it fails a test.
	 */
	if (outcome || !enx_memory_watches(call->number))
		return outcome;
	switch (call->number) {
	case __NR_write:
		return check_write(call, -1, regs->dx);
	case __NR_pwrite64:
		return check_write(call, regs->r10, regs->dx);
	case __NR_writev:
		return check_vector_write(call, -1);
	case __NR_pwritev:
	case __NR_pwritev2:
		return check_vector_write(call, regs->r10);
	case __NR_process_madvise:
		/*
		 * Its ranges are in memory that another thread can change. So
		 * it gets what kernels before 6.13 give for such advice.
		 */
		return enx_advice_discards(regs->r10) ?
			       enx_seals_deny(call, EINVAL) :
			       ENX_PASS;
	case __NR_ioctl:
		return _IOC_TYPE(regs->si) == UFFDIO ? check_userfaultfd(call) :
						       ENX_PASS;
	case __NR_io_uring_setup:
	case __NR_io_uring_enter:
		return ENX_PASS; /* enx_memory_note_ring() follows */
	case __NR_shmat:
		if (regs->dx & SHM_REMAP && regs->si)
			note_unseen_changes(call, &facts->remapped_segment);
		break;
	}
	return check_ranges(call);
}

enum enx_outcome enx_memory_note_ring(struct enx_call *call)
{
	if (call->number != __NR_io_uring_setup &&
	    call->number != __NR_io_uring_enter)
		return ENX_PASS;
	note_unseen_changes(call, &call->process->facts.io_uring);
	return enx_relax(call, ENX_STEP_MEMORY, ENX_RELAX_IO_URING);
}
