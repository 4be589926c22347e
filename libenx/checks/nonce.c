// SPDX-License-Identifier: MIT
#include "nonce.h"

#include "libenx/backend/backend.h"

bool enx_check_nonce_plan(struct enx_authorisation *plan, int number,
			  const char kinds[ENX_MAX_ARGUMENTS + 1],
			  uint64_t address, const struct enx_object *libc)
{
	/* Another preload's code must not run with a nonce in hand. */
	if (!enx_backend_can()->needs_nonces || !libc ||
	    !enx_object_holds(libc, address))
		return false;
	plan->number = number;
	__builtin_memcpy(plan->kinds, kinds, sizeof(plan->kinds));
	return enx_backend()->authorise(plan);
}
