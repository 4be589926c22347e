/* SPDX-License-Identifier: GPL-2.0-only */
/* Every difference between the kernels that the module builds on. */
#ifndef KMOD_COMPAT_H
#define KMOD_COMPAT_H

#include <linux/file.h>
#include <linux/fs.h>
#include <linux/timer.h>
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

/* Before 6.13 a probe is under RCU-sched already. */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 13, 0)
#define enx_probe_lock() rcu_read_lock_sched()
#define enx_probe_unlock() rcu_read_unlock_sched()
#else
#define enx_probe_lock() barrier()
#define enx_probe_unlock() barrier()
#endif

/* A new reference to the file at an RCU-protected place, or NULL. Under RCU. */
static inline struct file *enx_get_file_rcu(struct file __rcu **place)
{
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 7, 0)
	return get_file_rcu(place);
#else
	struct file *file = rcu_dereference(*place);

	return file && get_file_rcu(file) ? file : NULL;
#endif
}

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)
#define timer_delete_sync del_timer_sync
#endif

#ifndef fd_file
#define fd_file(fd) ((fd).file)
#endif

#endif
