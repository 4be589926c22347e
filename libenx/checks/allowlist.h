/* SPDX-License-Identifier: MIT */
/*
 * The check `allowlist`: the process makes only the system calls that its code
 * can reach. The back end enforces that, and the library gives it the table of
 * those calls.
 */
#ifndef LIBENX_ALLOWLIST_H
#define LIBENX_ALLOWLIST_H

#include <enx/abi.h>

#include "libenx/base/read-only.h"

/* Fills in all of a policy but its pins. */
void enx_check_allowlist_fill(struct enx_draft draft,
			      struct enx_policy *policy);

#endif
