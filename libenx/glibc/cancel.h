/* SPDX-License-Identifier: MIT */
/*
 * From 2.41 on, a thread that can be cancelled makes its blocking calls from
 * one instruction, and glibc cancels it only if the signal finds it there.
 * Whoever makes the call elsewhere must test the thread's flag instead, and
 * give EINTR if it is set. glibc then cancels the thread.
 */
#ifndef LIBENX_CANCEL_H
#define LIBENX_CANCEL_H

#define ENX_CANCEL_FLAG_AT \
	8 /* from rsp there: a pointer to the word of flags */
#define ENX_CANCELLED 8

#ifndef __ASSEMBLER__
#include <stdbool.h>
#include <stdint.h>

/* For a site in libc: it follows "mov %r11, 8(%rsp)", and a return follows it.
 */
static inline bool enx_cancel_is_site(uint64_t site)
{
	return !__builtin_memcmp((const char *)site - 7,
				 "\x4c\x89\x5c\x24\x08\x0f\x05\xc3", 8);
}
#endif

#endif
