// SPDX-License-Identifier: GPL-2.0-only
#include "stack-extent.h"

#include <linux/mm.h>

/* mlock and madvise cut a stack into several mappings. */
#define MAX_PIECES 256
/* The first frame of a thread or process reaches a few words past its root. */
#define ROOT_SLACK 64

static bool can_be_stack(const struct vm_area_struct *vma)
{
	return vma && (vma->vm_flags & (VM_READ | VM_WRITE | VM_IO)) ==
			      (VM_READ | VM_WRITE);
}

static struct enx_range measure(struct enx_thread *thread, u64 sp)
{
	struct vm_area_struct *vma = find_vma(current->mm, sp - 1);
	struct enx_range stack;

	if (vma && !can_be_stack(vma))
		vma = find_vma(current->mm, vma->vm_end);
	if (!can_be_stack(vma))
		return (struct enx_range){};

	stack = (struct enx_range){ vma->vm_start, vma->vm_end };
	for (int i = 0; i < MAX_PIECES; i++) {
		vma = find_vma(current->mm, stack.end);
		if (!can_be_stack(vma) || vma->vm_start != stack.end)
			break;
		stack.end = vma->vm_end;
	}
	/* What lies above the root is not the thread's, and may be unmapped. */
	if (sp <= thread->root && enx_range_holds(stack, thread->root - 1)) {
		stack.end = min(stack.end, thread->root + ROOT_SLACK);
		thread->own_stack = stack;
	}
	return stack;
}

bool enx_stack_extent(struct enx_thread *thread, u64 sp,
		      struct enx_range *extent)
{
	if (enx_stack_is_own(thread, sp)) {
		*extent = thread->own_stack;
		return true;
	}
	if (!mmap_read_trylock(current->mm))
		return false;
	*extent = measure(thread, sp);
	mmap_read_unlock(current->mm);
	return true;
}
