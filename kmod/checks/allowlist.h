/* SPDX-License-Identifier: GPL-2.0-only */
/* The allowlist check: a call's number must be in the process's table. */
#ifndef KMOD_ALLOWLIST_H
#define KMOD_ALLOWLIST_H

#include "kmod/call/call.h"
#include "kmod/state/pins.h"

/* For a call that the table lacks. `number` is safe to use as an index. */
enum enx_outcome enx_allowlist_check_missing(struct enx_call *call,
					     const struct enx_pins *pins,
					     u32 number);
/* How many of this kernel's calls are in the table, or 0 if none. Under RCU. */
u32 enx_allowlist_count(const struct enx_process *process);

#endif
