/* SPDX-License-Identifier: MIT */
/* relax.h describes these. */
#include "../awkward/asm.h"

	.text
	.globl	first_of_many
	.p2align 4
first_of_many:
	.rept	1100
	.cfi_startproc
	jmp	1f
	.cfi_endproc
	.p2align 4, 0xcc
1:
	.endr
	.cfi_startproc
	jmp	probe_now
	.cfi_endproc

.macro either name, target, site
function \name
	push	%rax
	.cfi_adjust_cfa_offset 8
	test	%rdi, %rdi
	jz	1f
	call	*%rdi
	jmp	2f
1:	call	\target
	label	\site
2:	pop	%rax
	.cfi_adjust_cfa_offset -8
	ret
end \name
.endm

	either	call_or_many, first_of_many, after_call_of_many
	either	call_or_import, getppid@PLT, after_call_of_import

function unwind_to
	.irp	reg, rax, rdx
	push	%\reg
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset %\reg, 0
	.endr
	mov	16(%rsp), %rax
	test	%rdi, %rdi
	cmovz	%rax, %rdi
	mov	%rdi, 16(%rsp)
	int3
	mov	%rax, 16(%rsp)
	.irp	reg, rdx, rax
	pop	%\reg
	.cfi_adjust_cfa_offset -8
	.cfi_restore %\reg
	.endr
	ret
end unwind_to
