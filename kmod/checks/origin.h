/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The origin check: a system call must come from trusted code, and from an
 * instruction that the policy pins to its number.
 */
#ifndef KMOD_ORIGIN_H
#define KMOD_ORIGIN_H

#include "kmod/call/call.h"
#include "kmod/state/pins.h"

#define ENX_X32_NUMBERS 1024

/* The i386 and x32 ABIs number their calls differently, so no policy fits. */
static inline bool enx_origin_is_foreign(u32 number)
{
	return in_ia32_syscall() ||
	       number - __X32_SYSCALL_BIT < ENX_X32_NUMBERS;
}

enum enx_outcome enx_origin_refuse_foreign(struct enx_call *call);
enum enx_outcome enx_origin_check_code(struct enx_call *call);
/* For a call whose site has no pin for its number. */
enum enx_outcome enx_origin_check_unpinned(struct enx_call *call,
					   const struct enx_pins *pins);

#endif
