/* SPDX-License-Identifier: MIT */
/*
 * The walk's one call into glibc, which uses SSE and needs an aligned stack.
 * The gate promises the program to keep the first and not to need the second.
 */
#include "asm.h"

#define VECTORS 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15

function enx_find_object
	push	%rbp
	.cfi_adjust_cfa_offset 8
	.cfi_offset %rbp, -16
	mov	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	and	$-16, %rsp
	sub	$16 * 16, %rsp
	.irp	n, VECTORS
	movaps	%xmm\n, 16 * \n(%rsp)
	.endr
	call	*_dl_find_object@GOTPCREL(%rip)
	.irp	n, VECTORS
	movaps	16 * \n(%rsp), %xmm\n
	.endr
	leave
	.cfi_def_cfa %rsp, 8
	.cfi_restore %rbp
	ret
end enx_find_object
