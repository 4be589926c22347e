// SPDX-License-Identifier: GPL-2.0-only
#include "uprobes.h"

#include <linux/mm.h>
#include <linux/uprobes.h>

/* Only the kernel can make a mapping that has such a name and no file. */
static bool is_trampoline(u64 address)
{
	struct vm_area_struct *vma = vma_lookup(current->mm, address);
	const char *name;

	if (!vma || vma->vm_file || !vma->vm_ops || !vma->vm_ops->name)
		return false;
	name = vma->vm_ops->name(vma);
	return name && str_has_prefix(name, "[uprobes");
}

/* The kernel checks the exact address again, and does nothing for another. */
bool enx_uprobes_check_site(struct pt_regs *regs)
{
	bool found;

	if (in_ia32_syscall())
		return false;
	if (!mmap_read_trylock(current->mm))
		return enx_call_replay(regs);
	found = is_trampoline(regs->ip);
	mmap_read_unlock(current->mm);
	return found;
}

int enx_uprobes_describe(struct enx_delivery *found, int room)
{
	int count = 0;

#ifdef CONFIG_UPROBES
	const struct return_instance *probe;

	if (likely(!enx_uprobes_are_pending()))
		return 0;
	if (!mmap_read_trylock(current->mm))
		return -EAGAIN;
	/* Only the thread itself changes this list, which the kernel bounds. */
	for (probe = current->utask->return_instances; probe && count < room;
	     probe = probe->next) {
		u64 word = enx_user_word(probe->stack);

		/* The trampoline for return probes begins its page. */
		if (!offset_in_page(word) && is_trampoline(word))
			found[count++] = (struct enx_delivery){
				.frame = probe->stack,
				.ip = probe->orig_ret_vaddr,
				.stack = { word, word },
			};
	}
	mmap_read_unlock(current->mm);
#endif
	return count;
}
