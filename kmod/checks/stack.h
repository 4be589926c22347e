/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The module's half of the stack check. The library walks the stack; the module
 * acts on its verdict, and refuses a return through a forged signal frame.
 */
#ifndef KMOD_STACK_H
#define KMOD_STACK_H

#include "kmod/call/call.h"

/*
 * Acts on the call's `verdict`. A failed walk is reported under `check`,
 * or if that is 0 under the check that the library names.
 */
enum enx_outcome enx_stack_check_verdict(struct enx_call *call, u32 check);
/* `signal` is NULL unless the kernel built the frame that the call returns to.
 */
enum enx_outcome enx_stack_check_sigreturn(struct enx_call *call,
					   const struct enx_signal *signal);

#endif
