/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Unlisted code is trusted code that the policy does not describe: an object
 * that the dynamic loader has mapped and the library has not yet looked at.
 * Nobody knows which calls it needs, so the table of allowed calls is "lifted"
 * while it is mapped: a call that the table lacks passes, as a relaxation.
 */
#ifndef KMOD_UNLISTED_H
#define KMOD_UNLISTED_H

#include "kmod/call/call.h"
#include "kmod/state/pins.h"

/*
 * The pin that says `what` of the object at `address`: ENX_PIN_OBJECT or
 * ENX_PIN_MAPLESS. The caller holds the mmap lock.
 */
u64 enx_object_pin(u64 address, u16 what);

/* These three return 1 or 0, or -EAGAIN if the mappings are locked. */

/* Whether the policy has that pin. */
int enx_object_has_pin(const struct enx_pins *pins, u64 address, u16 what);
/* Whether the process may run code that the policy does not account for. */
int enx_table_is_lifted(struct enx_process *process,
			const struct enx_pins *pins);
/* The same, or whether this call itself comes from untrusted code. */
int enx_table_is_lifted_for(const struct enx_call *call,
			    const struct enx_pins *pins);

/* Sees an munmap, by which the loader may be undoing a load that has failed. */
enum enx_outcome enx_unlisted_note_unmapping(struct enx_call *call);

/* A library that is not extended leaves out every object that has no map. */
static inline bool enx_unlisted_is_possible(const struct enx_process *process)
{
	return READ_ONCE(process->facts.unlisted) ||
	       !enx_process_is_extended(process);
}

#endif
