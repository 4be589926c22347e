/* SPDX-License-Identifier: GPL-2.0-only */
/* Every difference between the kernels that the module builds on. */
#ifndef KMOD_COMPAT_H
#define KMOD_COMPAT_H

#include <asm/prctl.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/sched.h>
#include <linux/timer.h>
#include <linux/tracepoint.h>

#include "features.h"

#ifndef ENX_HAVE_NOTHING
#error "enx: the feature tests do not compile against these kernel headers"
#endif

/* The path that the user opened, for a mapped file that overlayfs backs. */
static inline const struct path *enx_user_path(struct file *file)
{
#ifdef ENX_HAVE_FILE_USER_PATH
	return file_user_path(file);
#else
	return &file->f_path;
#endif
}

/* A probe is under RCU-sched already, unless the kernel lets it be preempted.
 */
#ifdef DECLARE_TRACE_SYSCALL
#define enx_probe_lock() rcu_read_lock_sched()
#define enx_probe_unlock() rcu_read_unlock_sched()
#else
#define enx_probe_lock() barrier()
#define enx_probe_unlock() barrier()
#endif

/* A new reference to the file at an RCU-protected place, or NULL. Under RCU. */
static inline struct file *enx_get_file_rcu(struct file __rcu **place)
{
#ifdef ENX_HAVE_GET_FILE_RCU_OF_PLACE
	return get_file_rcu(place);
#else
	struct file *file = rcu_dereference(*place);

	return file && get_file_rcu(file) ? file : NULL;
#endif
}

#ifndef ENX_HAVE_TIMER_DELETE_SYNC
#define timer_delete_sync del_timer_sync
#endif

static inline const struct fpu *enx_current_fpu(void)
{
#ifdef ENX_HAVE_FPU_IN_THREAD
	return &current->thread.fpu;
#else
	/* As x86_task_fpu() has it, which is not always open to modules. */
	return (const void *)(current + 1);
#endif
}

static inline bool enx_has_shadow_stack(void)
{
#ifdef CONFIG_X86_USER_SHADOW_STACK
	return current->thread.features & ARCH_SHSTK_SHSTK;
#else
	return false;
#endif
}

/* What follows the task in the arguments of sched_process_exit. */
#ifdef ENX_HAVE_EXIT_GROUP_DEAD
#define ENX_MORE_EXIT_ARGUMENTS , bool group_dead
#else
#define ENX_MORE_EXIT_ARGUMENTS
#endif

/* As task_newtask passes them. */
#ifdef ENX_HAVE_WIDE_CLONE_FLAGS
typedef u64 enx_clone_flags;
#else
typedef unsigned long enx_clone_flags;
#endif

#ifndef fd_file
#define fd_file(fd) ((fd).file)
#endif

#endif
