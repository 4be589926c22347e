/* SPDX-License-Identifier: GPL-2.0-only */
/* The origin check: which code may make system calls. */
#ifndef KMOD_CODE_H
#define KMOD_CODE_H

#include <linux/mm_types.h>

#include "call.h"

/* Trusts the code that is mapped now. The caller holds the mmap lock. */
int enx_code_enrol(struct enx_process *process);
enum enx_outcome enx_code_check(struct enx_call *call);
/* Sees an mmap that is about to run, and grants or ends trust. */
enum enx_outcome enx_code_note_mapping(struct enx_call *call);

#endif
