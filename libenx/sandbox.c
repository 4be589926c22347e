// SPDX-License-Identifier: MIT
#include "sandbox.h"

#include <linux/prctl.h>
#include <linux/seccomp.h>

#include <enx/guarded.h>

#include "tables.h"

/* Programs test for seccomp with calls that are bound to fail. */
static bool installs_filter(int number, uint32_t a, uint32_t b, uint64_t c)
{
	if (number == __NR_seccomp)
		return (a == SECCOMP_SET_MODE_STRICT && !b) ||
		       (a == SECCOMP_SET_MODE_FILTER && c);
	return number == __NR_prctl && a == PR_SET_SECCOMP &&
	       (b == SECCOMP_MODE_STRICT || (b == SECCOMP_MODE_FILTER && c));
}

void enx_sandbox_notice(int number, uint64_t a, uint64_t b, uint64_t c)
{
	if (installs_filter(number, a, b, c))
		__atomic_store_n(&enx_hints.sandboxed, 1, __ATOMIC_SEQ_CST);
}

int enx_hook_syscall(const uint64_t *regs)
{
	int number = (int)regs[ENX_RDI];

	enx_sandbox_notice(number, regs[ENX_RSI], regs[ENX_RDX], regs[ENX_RCX]);
	return enx_guarded_name(number) ? number : ENX_NO_CALL;
}

int enx_hook_prctl(const uint64_t *regs)
{
	enx_sandbox_notice(__NR_prctl, regs[ENX_RDI], regs[ENX_RSI],
			   regs[ENX_RDX]);
	return ENX_NO_CALL;
}
