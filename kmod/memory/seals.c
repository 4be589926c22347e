// SPDX-License-Identifier: GPL-2.0-only
#include "seals.h"

#include <linux/mm.h>
#include <linux/mount.h>

#include <enx/exemptions.h>

#include "kmod/report/violation.h"
#include "kmod/state/objects.h"

/* Mappings beyond one for each seal. The library's image takes six. */
#define SPARE_MAPPINGS 256

int enx_seals_add(struct enx_process *process, u64 start, u64 size)
{
	const struct enx_list_entry entry = { .range = { start,
							 start + size } };
	int error;

	if (!size || offset_in_page(start | size) || start >= TASK_SIZE_MAX ||
	    size > TASK_SIZE_MAX - start)
		return -EINVAL;
	error = enx_shared_list_add(&process->sealed, &entry);
	enx_process_changed(process);
	return error;
}

/* A broken seal is reported as `origin`, or else as the first check that runs.
 */
static u32 owning_check(const struct enx_call *call)
{
	u32 checks = call->setup->checks;

	return checks & ENX_CHECK_ORIGIN ?: checks & -checks;
}

static enum enx_outcome refuse(struct enx_call *call, const char *reason)
{
	return enx_violation(call, ENX_STEP_SEAL, owning_check(call), reason);
}

bool enx_seals_meet(const struct enx_call *call, struct enx_range range)
{
	const struct enx_list_entry *entry;

	if (call->thread->updating || range.start >= range.end)
		return false;
	enx_shared_list_for_each(entry, &call->process->sealed)
		if (enx_ranges_overlap(entry->range, range))
			return true;
	return false;
}

/* A program that hooks what dlsym gives it does this. */
static bool opens_wrappers(const struct enx_call *call, struct enx_range range)
{
	const struct enx_loaded *object =
		enx_objects_find(call->process, range.start);

	return call->number == __NR_mprotect && object &&
	       object->key == ENX_KEY_WRAPPERS &&
	       range.end <= object->start + object->size;
}

enum enx_outcome enx_seals_check(struct enx_call *call, struct enx_range range,
				 const char *reason)
{
	if (!enx_seals_meet(call, range))
		return ENX_PASS;
	if (!opens_wrappers(call, range))
		return refuse(call, reason);
	return enx_violation_of_code(call, ENX_STEP_SEAL, owning_check(call),
				     reason, enx_exemption_of_wrappers());
}

/* System V shared memory, or pages that userfaultfd can supply. */
static bool is_foreign(const struct vm_area_struct *vma)
{
	return vma->vm_flags & (VM_UFFD_MISSING | VM_UFFD_WP | VM_UFFD_MINOR) ||
	       (vma->vm_flags & VM_MAYSHARE && vma->vm_file &&
		vma->vm_file->f_path.mnt->mnt_flags & MNT_INTERNAL);
}

/*
 * A process can make seals overlap, and cut them into many mappings. The
 * library does neither, so to bound the work that counts as a broken seal.
 */
static bool are_intact(const struct enx_process *process)
{
	const struct enx_list_entry *entry;
	int left = SPARE_MAPPINGS;

	enx_shared_list_for_each(entry, &process->sealed) {
		VMA_ITERATOR(mappings, current->mm, entry->range.start);
		const struct vm_area_struct *vma;

		left++;
		for_each_vma_range(mappings, vma, entry->range.end)
			if (is_foreign(vma) || !left--)
				return false;
	}
	return true;
}

enum enx_outcome enx_seals_verify(struct enx_call *call)
{
	bool intact;

	if (!mmap_read_trylock(current->mm))
		return enx_call_replay(call->regs);
	intact = are_intact(call->process);
	mmap_read_unlock(current->mm);
	return intact ? ENX_PASS : refuse(call, "sealed");
}

/* With the flag set, the library would not list the object that is loaded. */
enum enx_outcome enx_seals_check_flag(struct enx_call *call)
{
	u64 flag = call->process->image.extension.sandbox_flag;

	if (!flag || !enx_user_half_word(flag))
		return ENX_PASS;
	/* The fact is set before the gate can set the flag. */
	smp_rmb();
	if (READ_ONCE(call->process->facts.told_of_filter))
		return ENX_PASS;
	return refuse(call, "false-sandbox");
}

enum enx_outcome enx_seals_deny(struct enx_call *call, int error)
{
	return owning_check(call) & ~enx_process_audited(call->process) ?
		       enx_call_answer(call->regs, -error) :
		       ENX_PASS;
}
