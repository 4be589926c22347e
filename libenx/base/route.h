/* SPDX-License-Identifier: MIT */
/*
 * Under the `user` back end, only three instructions in the process can make a
 * system call. They lie in a page of their own, and the library's calls go
 * there too. Its filter wants a secret with some calls: see user/filter.h.
 * Where the library may make those, it holds the secret in xmm15, which its C
 * never uses.
 */
#ifndef LIBENX_ROUTE_H
#define LIBENX_ROUTE_H

#define ENX_ROUTE_CALL 0
#define ENX_ROUTE_JUMP 8
#define ENX_ROUTE_32_BIT 16
#define ENX_ROUTE_SECRET 24
#define ENX_ROUTE_SIZE 40

#ifndef __ASSEMBLER__
#include <stdint.h>

#include "visibility.h"

/* In the read-only area. All zeros under any other back end. */
struct enx_route_page {
	uint64_t call; /* syscall; ret */
	uint64_t jump; /* syscall; jmp *%r12 */
	uint64_t jump_32_bit; /* int $0x80; jmp *%r12 */
	uint64_t has_secret; /* in the GS base */
	uint64_t never_blocked; /* a mask of signals */
};

extern ENX_HIDDEN struct enx_route_page enx_route;
#endif

#endif
