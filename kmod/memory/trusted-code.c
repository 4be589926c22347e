// SPDX-License-Identifier: GPL-2.0-only
/*
 * Trust goes to a file at an address. Whether that still holds is read off the
 * mapping itself at each call, so no way of changing it can be overlooked. The
 * one exception is code with text relocations, which the loader has written to.
 */
#include "trusted-code.h"

#include <linux/jhash.h>
#include <linux/magic.h>
#include <linux/mm.h>
#include <linux/mman.h>
#include <linux/mount.h>

#include "kmod/base/compat.h"
#include "kmod/state/objects.h"
#include "seals.h"

/* Special values of `base`, which is otherwise a multiple of the page size. */
#define ANYWHERE 1
#define NOWHERE 2
/* A file loaded at so many addresses is trusted at any, to bound the list. */
#define MAX_PLACES 64

#define CHANGEABLE \
	(VM_WRITE | VM_MAYSHARE | VM_HUGETLB | VM_UFFD_MISSING | VM_UFFD_MINOR)
/* A private mapping that was ever writable keeps one of these. */
#define ONCE_WRITABLE (VM_ACCOUNT | VM_NORESERVE)

/* False for a memfd, shared memory or a device. */
static bool identify(struct file *file, struct enx_code *code)
{
	const struct path *path = enx_user_path(file);
	const struct inode *inode = d_inode(path->dentry);

	code->inode = inode->i_ino;
	code->device = inode->i_sb->s_dev;
	code->generation = inode->i_generation;
	return S_ISREG(inode->i_mode) && !(path->mnt->mnt_flags & MNT_INTERNAL);
}

static bool is_fixed_code(const struct vm_area_struct *vma)
{
	return vma && (vma->vm_flags & (VM_EXEC | CHANGEABLE)) == VM_EXEC;
}

static bool is_file_code(const struct vm_area_struct *vma,
			 struct enx_code *code)
{
	if (!is_fixed_code(vma) || !vma->vm_file)
		return false;
	code->base = vma->vm_start - (vma->vm_pgoff << PAGE_SHIFT);
	return identify(vma->vm_file, code);
}

static bool is_vdso(const struct vm_area_struct *vma)
{
	return is_fixed_code(vma) && !(vma->vm_flags & ONCE_WRITABLE) &&
	       !vma->vm_file && vma->vm_ops &&
	       vma->vm_start == (unsigned long)current->mm->context.vdso;
}

/* `places` gets at how many other addresses the file is trusted. */
static bool is_trusted(const struct enx_process *process,
		       const struct enx_code *code, u32 *places)
{
	const struct enx_list_entry *entry;

	*places = 0;
	enx_shared_list_for_each(entry, &process->trusted) {
		if (entry->code.inode != code->inode ||
		    entry->code.device != code->device ||
		    entry->code.generation != code->generation)
			continue;
		if (entry->code.base == NOWHERE)
			break;
		if (entry->code.base == code->base ||
		    entry->code.base == ANYWHERE)
			return true;
		++*places;
	}
	return false;
}

static bool is_in_tmpfs(const struct vm_area_struct *vma)
{
	return file_inode(vma->vm_file)->i_sb->s_magic == TMPFS_MAGIC;
}

static struct enx_range code_around(struct enx_image *image, u64 address)
{
	const struct vm_area_struct *vma = vma_lookup(current->mm, address);
	struct enx_code code;

	if (!is_file_code(vma, &code) || vma->vm_flags & ONCE_WRITABLE)
		return (struct enx_range){};
	image->hot_in_tmpfs |= is_in_tmpfs(vma);
	return (struct enx_range){ vma->vm_start, vma->vm_end };
}

static int find_hot_code(struct enx_image *image)
{
	const struct enx_enrolment *setup = &image->setup;
	const u64 sites[] = { setup->touch, setup->echo, setup->authorise_site,
			      setup->update_site, setup->raw_site };

	image->hot[ENX_LIBC] = code_around(image, setup->libc);
	image->hot[ENX_LIBRARY] = code_around(image, setup->gate);
	image->hot[ENX_LOADER] = code_around(image, setup->loader);
	image->hot[ENX_PROGRAM] = code_around(image, current->mm->start_code);
	for (size_t i = 0; i < ARRAY_SIZE(sites); i++)
		if (!enx_range_holds(image->hot[ENX_LIBRARY], sites[i]))
			return -EINVAL;
	return image->hot[ENX_LIBC].end && image->hot[ENX_LOADER].end ? 0 :
									-EINVAL;
}

int enx_code_enrol(struct enx_process *process)
{
	VMA_ITERATOR(mappings, current->mm, 0);
	const struct vm_area_struct *vma;
	struct enx_list_entry entry = {};
	int error = find_hot_code(&process->image);

	if (!error && current->mm->map_count > ENX_MAX_MAPPINGS)
		error = -E2BIG;
	while (!error && (vma = vma_next(&mappings)))
		if (is_file_code(vma, &entry.code))
			error = enx_shared_list_add(&process->trusted, &entry);
	return error;
}

/*
 * userfaultfd can put pages of its own into a mapping of a tmpfs file, and they
 * stay when it lets go. They look like those that hold a debugger's
 * breakpoints.
 */
static bool may_be_supplied(const struct enx_process *process,
			    const struct vm_area_struct *vma)
{
	return READ_ONCE(process->facts.userfaults) &&
	       READ_ONCE(vma->anon_vma) && is_in_tmpfs(vma);
}

bool enx_code_is_trusted_at(const struct enx_process *process, u64 address)
{
	const struct vm_area_struct *vma = vma_lookup(current->mm, address);
	struct enx_code code;
	u32 places;

	return is_vdso(vma) ||
	       (is_file_code(vma, &code) && !may_be_supplied(process, vma) &&
		(!(vma->vm_flags & ONCE_WRITABLE) ||
		 enx_objects_is_relocated(process, address)) &&
		is_trusted(process, &code, &places));
}

int enx_code_look_up(const struct enx_process *process, u64 first)
{
	u64 last = first + 1;
	bool trusted;

	if (!mmap_read_trylock(current->mm))
		return -EAGAIN;
	trusted =
		enx_code_is_trusted_at(process, first) &&
		(offset_in_page(last) || enx_code_is_trusted_at(process, last));
	mmap_read_unlock(current->mm);
	return trusted;
}

u64 enx_code_pin(const struct vm_area_struct *vma, u16 what)
{
	struct enx_code code = {};

	if (is_vdso(vma)) {
		code.base = vma->vm_start;
	} else if (vma && vma->vm_flags & VM_EXEC && vma->vm_file) {
		code.base = vma->vm_start - (vma->vm_pgoff << PAGE_SHIFT);
		identify(vma->vm_file, &code);
	} else {
		return 0;
	}
	return ENX_PIN((u64)jhash(&code, sizeof(code), 0) << 16 ^
			       code.base >> PAGE_SHIFT,
		       what);
}

static int grant(struct enx_process *process, struct enx_list_entry *entry)
{
	u32 places;

	if (is_trusted(process, &entry->code, &places))
		return 0;
	if (places >= MAX_PLACES)
		entry->code.base = ANYWHERE;
	/* Past the limit an object still loads, but cannot make calls. */
	return enx_shared_list_add(&process->trusted, entry) == -ENOMEM ?
		       -ENOMEM :
		       0;
}

/*
 * For a file that is mapped shared and writable: what is written there shows in
 * its private mappings too, so they lose their trust.
 */
static int revoke(struct enx_process *process, struct enx_list_entry *entry)
{
	u32 places;

	entry->code.base = NOWHERE;
	if (!is_trusted(process, &entry->code, &places) && !places)
		return 0;
	enx_process_doubt_hot_code(process);
	return enx_shared_list_add(&process->trusted, entry);
}

enum enx_outcome enx_code_note_mapping(struct enx_call *call)
{
	const struct pt_regs *regs = call->regs;
	struct enx_facts *facts = &call->process->facts;
	u64 protection = regs->dx, flags = regs->r10;
	bool loads = protection & PROT_EXEC && enx_call_is_by_loader(call);
	enum enx_outcome outcome = ENX_PASS;
	struct enx_list_entry entry = {};
	int error = 0;
	struct fd fd;

	if (flags & MAP_ANONYMOUS || (!loads && !(flags & MAP_SHARED)))
		return ENX_PASS;
	if (loads)
		outcome = enx_seals_check_flag(call);
	if (outcome)
		return outcome;
	entry.code.base = flags & MAP_FIXED ?
				  (regs->di - regs->r9) & PAGE_MASK :
				  ANYWHERE;
	fd = fdget(regs->r8);
	if (fd_file(fd) && identify(fd_file(fd), &entry.code)) {
		if (!(flags & MAP_SHARED))
			error = protection & PROT_WRITE ?
					0 :
					grant(call->process, &entry);
		else if (fd_file(fd)->f_mode & FMODE_WRITE)
			error = revoke(call->process, &entry);
	}
	/* On a file system that allows no code, the call is about to fail. */
	if (loads && !error && fd_file(fd) &&
	    !(fd_file(fd)->f_path.mnt->mnt_flags & MNT_NOEXEC))
		WRITE_ONCE(facts->unlisted, READ_ONCE(facts->unlisted) + 1);
	fdput(fd);
	return error ? enx_call_answer(call->regs, -ENOMEM) : ENX_PASS;
}
