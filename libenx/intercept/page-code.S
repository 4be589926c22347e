/* SPDX-License-Identifier: MIT */
/*
 * The only instructions that can make a system call. page.c gives this page a
 * second address, which is the one that dispatch and the filter know.
 */
#include "libenx/base/asm.h"

	.section .text.enx_user_page, "ax", @progbits
	.p2align 12
label enx_user_page
	syscall
	ret
	.p2align 3, 0xcc
	syscall
	jmp	*%r12
	.p2align 3, 0xcc
	int	$0x80
	jmp	*%r12
	.p2align 12, 0xcc
