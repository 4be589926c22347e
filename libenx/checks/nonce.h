/* SPDX-License-Identifier: MIT */
/*
 * The check `nonce`: a guarded call runs only with a one-time value that a walk
 * has earned. The back end enforces that, and the gate asks for the nonce. This
 * file decides which wrappers do so themselves. The calls of the others take
 * the redirect path.
 */
#ifndef LIBENX_NONCE_H
#define LIBENX_NONCE_H

#include "core/space/space.h"
#include "libenx/backend/authorisation.h"

/*
 * For a wrapper whose function, at `address`, makes that system call and does
 * nothing first. True, and fills in `plan`, if it is to ask for a nonce.
 */
bool enx_check_nonce_plan(struct enx_authorisation *plan, int number,
			  const char kinds[ENX_MAX_ARGUMENTS + 1],
			  uint64_t address, const struct enx_object *libc);

#endif
