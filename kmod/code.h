/* SPDX-License-Identifier: GPL-2.0-only */
/* The origin check: which code may make system calls. */
#ifndef KMOD_CODE_H
#define KMOD_CODE_H

#include <linux/mm_types.h>

#include "call.h"

/* Trusts the code that is mapped now. The caller holds the mmap lock. */
int enx_code_enrol(struct enx_process *process);
/* Of the call's instruction: 1, 0, or -EAGAIN if the mappings are locked. */
int enx_code_is_trusted(const struct enx_call *call);
enum enx_outcome enx_code_check(struct enx_call *call);
/* What stands for the object at `address` among pins. Under the mmap lock. */
u64 enx_code_pin(u64 address);
/*
 * A stranger is code that the pins do not describe. These give 1 or 0, or
 * -EAGAIN if the mappings are locked. The second looks for a trusted one.
 */
int enx_code_is_stranger(const struct enx_pins *pins, u64 address);
int enx_code_has_stranger(struct enx_process *process,
			  const struct enx_pins *pins);
/* Sees an mmap that is about to run, and grants or ends trust. */
enum enx_outcome enx_code_note_mapping(struct enx_call *call);

#endif
