// SPDX-License-Identifier: MIT
#include "hooks.h"

#include <errno.h>

#include <enx/guarded.h>

#include "libenx/backend/backend.h"
#include "libenx/base/hints.h"
#include "libenx/base/read-only.h"
#include "libenx/config/settings.h"
#include "update.h"

/* If a gate sees the call, nothing else may say so. */
static void watch_for_filter(int number, uint64_t a, uint64_t b, uint64_t c)
{
	if (!enx_backend_can()->sees_guarded)
		enx_hints_see_call(number, a, b, c);
}

int enx_hook_syscall(uint64_t *regs)
{
	int number = (int)regs[ENX_RDI];

	watch_for_filter(number, regs[ENX_RSI], regs[ENX_RDX], regs[ENX_RCX]);
	return enx_guarded_name(number) ? number : ENX_NO_CALL;
}

int enx_hook_prctl(uint64_t *regs)
{
	watch_for_filter(__NR_prctl, regs[ENX_RDI], regs[ENX_RSI],
			 regs[ENX_RDX]);
	return ENX_NO_CALL;
}

/*
 * If the tables cannot take the name, a call to that function would be a
 * violation. So the look-up fails, as it would if the loader had no memory.
 */
int enx_hook_dlsym(uint64_t *regs)
{
	if (enx_is_started() &&
	    !enx_update_for_lookup(enx_map_name((const char *)regs[ENX_RSI])) &&
	    enx_settings()->checks & ~enx_settings()->audit)
		regs[ENX_RSI] = (uint64_t) "(enx has no memory for its tables)";
	return ENX_NO_CALL;
}

/* <enx/seal.h> looks for this. */
ENX_EXPORT const char enx_can_seal = 1;

int enx_hook_seal(uint64_t *regs)
{
	(void)regs;
	return ENX_NO_CALL;
}

int enx_hook_seal_result(int error)
{
	if (error)
		errno = error;
	return error ? -1 : 0;
}
