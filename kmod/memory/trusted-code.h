/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Trusted code is the code that may make system calls: the vDSO, and unchanged
 * mappings of files that were there at enrolment or that the loader has made.
 */
#ifndef KMOD_TRUSTED_CODE_H
#define KMOD_TRUSTED_CODE_H

#include <linux/mm_types.h>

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

/* Of the call's instruction: 1, 0, or -EAGAIN if the mappings are locked. */
int enx_code_is_trusted(const struct enx_call *call);
/* Sees an mmap that is about to run, and grants or ends trust. */
enum enx_outcome enx_code_note_mapping(struct enx_call *call);

#endif
