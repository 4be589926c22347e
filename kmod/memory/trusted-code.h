/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Trusted code is the code that may make system calls: the vDSO, and unchanged
 * mappings of files that were there at enrolment or that the loader has made.
 */
#ifndef KMOD_TRUSTED_CODE_H
#define KMOD_TRUSTED_CODE_H

#include <linux/mm.h>

#include "kmod/call/call.h"

/* These three are for a caller that holds the mmap lock. */

/* Trusts the code that is mapped now. */
int enx_code_enrol(struct enx_process *process);
bool enx_code_is_trusted_at(const struct enx_process *process, u64 address);
/*
 * A pin that stands for the mapping's file and place, whether it is trusted or
 * not. 0 unless the mapping is the vDSO or code from a file.
 */
u64 enx_code_pin(const struct vm_area_struct *vma, u16 what);

/* The slow half of enx_code_is_trusted(). */
int enx_code_look_up(const struct enx_process *process, u64 first);
/* Sees an mmap that is about to run, and grants or ends trust. */
enum enx_outcome enx_code_note_mapping(struct enx_call *call);

static inline bool enx_code_is_hot(const struct enx_process *process,
				   u64 address)
{
	for (int i = 0; i < ENX_HOT_COUNT; i++)
		if (enx_range_holds(process->image.hot[i], address))
			return !READ_ONCE(process->facts.hot_code_in_doubt);
	return false;
}

/* Of the call's instruction: 1, 0, or -EAGAIN if the mappings are locked. */
static inline int enx_code_is_trusted(const struct enx_call *call)
{
	/* The instruction can lie across two mappings. */
	u64 first = call->regs->ip - ENX_SYSCALL_SIZE, last = first + 1;

	if (likely(enx_code_is_hot(call->process, first) &&
		   (offset_in_page(last) ||
		    enx_code_is_hot(call->process, last))))
		return 1;
	return enx_code_look_up(call->process, first);
}

#endif
