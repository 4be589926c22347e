/* SPDX-License-Identifier: GPL-2.0-only */
/* The one way that a check passes a call on which it cannot decide. */
#ifndef KMOD_RELAX_H
#define KMOD_RELAX_H

#include "kmod/call/call.h"

/* ENX_PASS, unless the process requires full protection. */
enum enx_outcome enx_relax(struct enx_call *call, enum enx_step step,
			   enum enx_relaxation which);
/* Counts those that a call has needed, once it is not to come again. */
void enx_relax_count(const struct enx_call *call);
/* The set of those whose causes last, as far as the module knows. Under RCU. */
u32 enx_relax_in_force(const struct enx_process *process);

#endif
