/* SPDX-License-Identifier: GPL-2.0-only */
/* The origin check: which code may make system calls. */
#ifndef KMOD_TRUSTED_CODE_H
#define KMOD_TRUSTED_CODE_H

#include <linux/mm_types.h>

#include "kmod/call/call.h"

/* Trusts the code that is mapped now. The caller holds the mmap lock. */
int enx_code_enrol(struct enx_process *process);
/* Of the call's instruction: 1, 0, or -EAGAIN if the mappings are locked. */
int enx_code_is_trusted(const struct enx_call *call);
enum enx_outcome enx_code_check(struct enx_call *call);
/*
 * The pin that says `what` of the object at `address`: ENX_PIN_OBJECT or
 * ENX_PIN_MAPLESS. Under the mmap lock.
 */
u64 enx_code_pin(u64 address, u16 what);
/*
 * These give 1 or 0, or -EAGAIN if the mappings are locked. A stranger is
 * trusted code that the pins do not describe.
 */
int enx_code_has_pin(const struct enx_pins *pins, u64 address, u16 what);
int enx_unlisted_is_mapped(struct enx_process *process,
			  const struct enx_pins *pins);
/* Sees an mmap that is about to run, and grants or ends trust. */
enum enx_outcome enx_code_note_mapping(struct enx_call *call);
/* Sees an munmap, by which the loader may be undoing a load that has failed. */
enum enx_outcome enx_unlisted_note_unmapping(struct enx_call *call);

/* An older library does not describe an object that has no map. */
static inline bool enx_unlisted_is_possible(const struct enx_process *process)
{
	return READ_ONCE(process->facts.unlisted) ||
	       !enx_process_is_extended(process);
}

#endif
