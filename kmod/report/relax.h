/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A relaxation is a named case in which a check passes a call because it cannot
 * decide. include/enx/relaxations.def lists them. This file counts them.
 */
#ifndef KMOD_RELAX_H
#define KMOD_RELAX_H

#include "kmod/call/call.h"

/*
 * Counts the call's relaxations that are in `set`, and forgets them. Not for
 * one that the call will need again when it is replayed.
 */
void enx_relax_count(struct enx_call *call, u32 set);
/* The relaxations whose causes still hold, as a set of bits. Under RCU. */
u32 enx_relax_in_force(const struct enx_process *process);

#endif
