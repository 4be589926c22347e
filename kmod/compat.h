/* SPDX-License-Identifier: GPL-2.0-only */
/* Every difference between the kernels that the module builds on. */
#ifndef KMOD_COMPAT_H
#define KMOD_COMPAT_H

#include <linux/file.h>
#include <linux/fs.h>
#include <linux/version.h>

/* The path that the user opened, for a mapped file that overlayfs backs. */
static inline const struct path *enx_user_path(struct file *file)
{
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 7, 0)
	return file_user_path(file);
#else
	return &file->f_path;
#endif
}

#ifndef fd_file
#define fd_file(fd) ((fd).file)
#endif

#endif
