// SPDX-License-Identifier: GPL-2.0-only
/* Each function repeats the arithmetic that the kernel does on a call's
 * arguments. */
#include "ranges.h"

#include <linux/hugetlb.h>
#include <linux/ipc_namespace.h>
#include <linux/magic.h>
#include <linux/mman.h>
#include <linux/mount.h>
#include <uapi/linux/shm.h>
#include <uapi/linux/userfaultfd.h>

/* Newer than our headers. */
#define ADVICE_GUARD_REMOVE 103
/* Private to the kernel's ipc/: the table of segments, and an ID's index. */
#define SEGMENT_IDS 2
static const u32 index_masks[] = { GENMASK(14, 0), GENMASK(23, 0) };

/* The start of struct shmid_kernel, as it has been since Linux 2.4. */
struct segment {
	struct kern_ipc_perm permissions;
	struct file *file;
};

static unsigned long default_huge_size __ro_after_init = PMD_SIZE;

/* No exported symbol has the default size, but a new hugetlbfs does. */
int __init enx_ranges_start(void)
{
	struct file_system_type *type =
		IS_ENABLED(CONFIG_HUGETLBFS) ? get_fs_type("hugetlbfs") : NULL;
	struct vfsmount *mount;

	if (!type)
		return 0;
	mount = kern_mount(type);
	module_put(type->owner);
	if (IS_ERR(mount))
		return PTR_ERR(mount);
	default_huge_size = mount->mnt_sb->s_blocksize;
	kern_unmount(mount);
	return 0;
}

static unsigned long page_size_of_mapping(u64 flags, unsigned int descriptor)
{
	u32 shift = flags >> MAP_HUGE_SHIFT & MAP_HUGE_MASK;
	unsigned long size = PAGE_SIZE;
	struct fd fd;

	if (flags & MAP_ANONYMOUS) {
		if (flags & MAP_HUGETLB)
			size = shift ? BIT(shift) : default_huge_size;
		return size;
	}
	fd = fdget(descriptor);
	if (fd_file(fd) &&
	    file_inode(fd_file(fd))->i_sb->s_magic == HUGETLBFS_MAGIC)
		size = file_inode(fd_file(fd))->i_sb->s_blocksize;
	fdput(fd);
	return size;
}

static struct enx_range mapped_over(const struct pt_regs *regs)
{
	if (!(regs->r10 & MAP_FIXED) || regs->r10 & MAP_FIXED_NOREPLACE)
		return (struct enx_range){};
	return enx_range_whole(
		regs->di,
		ALIGN(regs->si, page_size_of_mapping(regs->r10, regs->r8)));
}

/* 0 if the mappings are locked. */
static unsigned long page_size_at(u64 address)
{
	struct vm_area_struct *vma;
	unsigned long size;

	if (!IS_ALIGNED(address, PMD_SIZE))
		return PAGE_SIZE;
	if (!mmap_read_trylock(current->mm))
		return 0;
	vma = vma_lookup(current->mm, address);
	size = vma ? vma_kernel_pagesize(vma) : PAGE_SIZE;
	mmap_read_unlock(current->mm);
	return size;
}

static int remapped(const struct pt_regs *regs, struct enx_range *ranges)
{
	u64 start = untagged_addr(regs->di), old_size, new_size;
	unsigned long page = page_size_at(start);
	int count = 0;

	if (!page)
		return -EAGAIN;
	old_size = ALIGN(regs->si, page);
	new_size = ALIGN(regs->dx, page);
	ranges[count++] = enx_range_whole(start, min(old_size, new_size));
	/* This sum can wrap round, to unmap what lies below the start. */
	if (old_size > new_size)
		ranges[count++] =
			enx_range_whole(start + new_size, old_size - new_size);
	if (regs->r10 & MREMAP_FIXED)
		ranges[count++] = enx_range_whole(regs->r8, new_size);
	return count;
}

/* prctl(PR_SET_MM) can put the heap's bounds anywhere. */
struct enx_range enx_range_of_brk(u64 end)
{
	const struct mm_struct *mm = current->mm;
	u64 old_end = READ_ONCE(mm->brk);

	if (!end || end >= old_end ||
	    (end < READ_ONCE(mm->start_brk) && !IS_ENABLED(CONFIG_COMPAT_BRK)))
		return (struct enx_range){};
	return (struct enx_range){ PAGE_ALIGN(end), PAGE_ALIGN(old_end) };
}

/* A page if it cannot be found. enx_seals_verify() then has the last word. */
static u64 segment_size(int id)
{
	struct idr *segments =
		&current->nsproxy->ipc_ns->ids[SEGMENT_IDS].ipcs_idr;
	u64 size = PAGE_SIZE;

	if (IS_ENABLED(CONFIG_RANDSTRUCT))
		return size;
	rcu_read_lock();
	for (size_t i = 0; i < ARRAY_SIZE(index_masks); i++) {
		struct segment *found = idr_find(segments, id & index_masks[i]);

		if (!found)
			continue;
		/* The lock keeps the segment from letting go of its file. */
		spin_lock(&found->permissions.lock);
		if (!found->permissions.deleted && found->permissions.id == id)
			size = i_size_read(file_inode(found->file));
		spin_unlock(&found->permissions.lock);
	}
	rcu_read_unlock();
	return size;
}

static struct enx_range attached_over(const struct pt_regs *regs)
{
	if (!(regs->dx & SHM_REMAP) || !regs->si)
		return (struct enx_range){};
	return enx_range_whole(regs->dx & SHM_RND ? regs->si & PAGE_MASK :
						    regs->si,
			       segment_size(regs->di));
}

/* The request may be absent or change. enx_seals_verify() catches that. */
static struct enx_range handed_to_userfaultfd(const struct pt_regs *regs)
{
	struct uffdio_range range;

	if ((u32)regs->si != UFFDIO_REGISTER ||
	    !enx_user_read(&range, regs->dx, sizeof(range)))
		return (struct enx_range){};
	return enx_range_whole(range.start, range.len);
}

bool enx_advice_discards(int advice)
{
	switch (advice) {
	case MADV_NORMAL:
	case MADV_RANDOM:
	case MADV_SEQUENTIAL:
	case MADV_WILLNEED:
	case MADV_DOFORK:
	case MADV_MERGEABLE:
	case MADV_UNMERGEABLE:
	case MADV_HUGEPAGE:
	case MADV_NOHUGEPAGE:
	case MADV_DONTDUMP:
	case MADV_DODUMP:
	case MADV_KEEPONFORK:
	case MADV_COLD:
	case MADV_PAGEOUT:
	case MADV_POPULATE_READ:
	case MADV_POPULATE_WRITE:
	case MADV_COLLAPSE:
	case ADVICE_GUARD_REMOVE:
		return false;
	}
	return true;
}

int enx_ranges_of(const struct enx_call *call,
		  struct enx_range ranges[ENX_CALL_RANGES])
{
	const struct pt_regs *regs = call->regs;

	switch (call->number) {
	case __NR_mmap:
		*ranges = mapped_over(regs);
		return 1;
	case __NR_munmap:
		*ranges = enx_range_whole(untagged_addr(regs->di), regs->si);
		return 1;
	case __NR_madvise:
		if (!enx_advice_discards(regs->dx))
			return 0;
		fallthrough;
	case __NR_mprotect:
	case __NR_pkey_mprotect:
		*ranges = enx_range_begun(untagged_addr(regs->di), regs->si);
		return 1;
	case __NR_remap_file_pages:
		*ranges = enx_range_whole(regs->di & PAGE_MASK,
					  regs->si & PAGE_MASK);
		return 1;
	case __NR_mremap:
		return remapped(regs, ranges);
	case __NR_brk:
		*ranges = enx_range_of_brk(regs->di);
		return 1;
	case __NR_shmat:
		*ranges = attached_over(regs);
		return 1;
	case __NR_ioctl:
		*ranges = handed_to_userfaultfd(regs);
		return 1;
	}
	return 0;
}
