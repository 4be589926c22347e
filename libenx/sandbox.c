// SPDX-License-Identifier: MIT
#include "sandbox.h"

#include <enx/guarded.h>

#include "tables.h"

void enx_sandbox_notice(int number, uint64_t a, uint64_t b, uint64_t c)
{
	if (enx_installs_filter(number, a, b, c))
		__atomic_store_n(&enx_hints.sandboxed, 1, __ATOMIC_SEQ_CST);
}

/* With nonces the gate sees the call, and the module holds us to that. */
static void notice_in_wrapper(int number, uint64_t a, uint64_t b, uint64_t c)
{
	if (!enx_needs_nonces())
		enx_sandbox_notice(number, a, b, c);
}

int enx_hook_syscall(uint64_t *regs)
{
	int number = (int)regs[ENX_RDI];

	notice_in_wrapper(number, regs[ENX_RSI], regs[ENX_RDX], regs[ENX_RCX]);
	return enx_guarded_name(number) ? number : ENX_NO_CALL;
}

int enx_hook_prctl(uint64_t *regs)
{
	notice_in_wrapper(__NR_prctl, regs[ENX_RDI], regs[ENX_RSI],
			  regs[ENX_RDX]);
	return ENX_NO_CALL;
}
