/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a tracer's uprobes do to a process. A return probe replaces a return
 * address on the stack with that of a trampoline, which the kernel maps. That
 * and the trampoline of a fast entry probe make system calls of their own.
 */
#ifndef KMOD_UPROBES_H
#define KMOD_UPROBES_H

#include <linux/uprobes.h>

#include <enx/syscall-numbers.h>

#include "call.h"

/*
 * Lists the return addresses on the current thread's stacks that are replaced
 * now, in room for `room`, and returns their number. -EAGAIN if the mappings
 * are locked.
 */
int enx_uprobes_describe(struct enx_delivery *found, int room);
/* The slow half of enx_uprobes_own(). */
bool enx_uprobes_check_site(struct pt_regs *regs);

/* Whether a return probe has replaced any of the current thread's addresses. */
static inline bool enx_uprobes_are_pending(void)
{
#ifdef CONFIG_UPROBES
	return current->utask && current->utask->return_instances;
#else
	return false;
#endif
}

/* True if the call is a trampoline's, or has been set to come again. */
static inline bool enx_uprobes_own(struct pt_regs *regs)
{
	return (regs->orig_ax == __NR_uretprobe ||
		regs->orig_ax == __NR_uprobe) &&
	       enx_uprobes_check_site(regs);
}

#endif
