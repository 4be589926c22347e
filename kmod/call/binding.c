// SPDX-License-Identifier: GPL-2.0-only
#include "binding.h"

#define PLACE(reg) (offsetof(struct pt_regs, reg) / sizeof(u64))

struct enx_binding enx_bindings[ENX_FLOW_CALLS] __ro_after_init;
static struct enx_weights weights[ENX_FLOW_CALLS] __ro_after_init;

void __init enx_binding_start(void)
{
	static const u8 places[] = { PLACE(di), PLACE(si), PLACE(dx),
				     PLACE(r10), PLACE(r8) };

	for (u32 number = 0; number < ENX_FLOW_CALLS; number++) {
		const char *kinds = enx_call_kinds(number);

		enx_bindings[number] = enx_arguments_bind(kinds, places);
		weights[number] = enx_arguments_weigh(kinds);
	}
}

u32 enx_binding_digest(u32 number, const struct pt_regs *regs)
{
	return enx_arguments_digest(&weights[number % ENX_FLOW_CALLS], regs->di,
				    regs->si, regs->dx, regs->r10, regs->r8);
}
