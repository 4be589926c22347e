/* SPDX-License-Identifier: MIT */
/*
 * A glibc that is built for AVX clears the upper half of each register that it
 * uses. Those halves are zeros at nearly every call, and then xmm is all that
 * there is to keep. Otherwise xsave keeps everything.
 */
#include "libenx/base/asm.h"
#include "vectors.h"

#define VECTORS 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15

/* Bits of XCR0, and the size of an xsave area that reaches as far. */
#define UPPER_HALVES 0x44 /* of ymm0-15 and zmm0-15 */
#define AVX_512 0xe0
#define ALL_VECTORS 0xe6
#define AVX_SIZE 832
#define AVX_512_SIZE 2688
#define XSAVE_XMM15 400
#define XSAVE_HEADER 512

/* With no version, so that the library also loads on a glibc that lacks it. */
	.weak	_dl_find_object
	.symver	_dl_find_object, _dl_find_object@

function enx_can_find_objects
	cmpq	$0, _dl_find_object@GOTPCREL(%rip)
	setne	%al
	ret
end enx_can_find_objects

function enx_find_object
	push	%rbp
	.cfi_adjust_cfa_offset 8
	.cfi_offset %rbp, -16
	mov	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	cmp	$ENX_VECTORS_SSE, %edx
	je	.Lnarrow
	mov	%edx, %ecx
	xgetbv
	test	$UPPER_HALVES, %al
	jnz	.Lwide
.Lnarrow:
	and	$-16, %rsp
	sub	$16 * 16, %rsp
	.irp	n, VECTORS
	movaps	%xmm\n, 16 * \n(%rsp)
	.endr
	call	*_dl_find_object@GOTPCREL(%rip)
	.irp	n, VECTORS
	movaps	16 * \n(%rsp), %xmm\n
	.endr
	movq	$0, 16 * 15(%rsp) /* it may hold a secret: see base/route.h */
	jmp	.Lreturn

.Lwide:
	xor	%ecx, %ecx
	xgetbv
	sub	$AVX_SIZE, %rsp
	test	$AVX_512, %al
	jz	1f
	sub	$AVX_512_SIZE - AVX_SIZE, %rsp
1:	and	$-64, %rsp
	.irp	n, 0, 1, 2, 3, 4, 5, 6, 7
	mov	%rcx, XSAVE_HEADER + 8 * \n(%rsp)
	.endr
	mov	$ALL_VECTORS, %eax
	xor	%edx, %edx
	xsave	(%rsp)
	call	*_dl_find_object@GOTPCREL(%rip)
	mov	%eax, %esi
	mov	$ALL_VECTORS, %eax
	xor	%edx, %edx
	xrstor	(%rsp)
	movq	$0, XSAVE_XMM15(%rsp)
	mov	%esi, %eax
.Lreturn:
	leave
	.cfi_def_cfa %rsp, 8
	.cfi_restore %rbp
	ret
end enx_find_object
