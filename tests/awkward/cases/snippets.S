/* SPDX-License-Identifier: MIT */
/* Hand-written code. awkward.h and registers.c describe it. */
#include <asm/unistd.h>

#include "../asm.h"

	.text
bare_function bare_fixed_frame
	push	%rbx
	push	%rbp
	sub	$40, %rsp
	xor	%ebp, %ebp
	call	*%rdi
	add	$40, %rsp
	pop	%rbp
	pop	%rbx
	ret
bare_end bare_fixed_frame

bare_function bare_frame_pointer
	push	%rbp
	mov	%rsp, %rbp
	sub	%rsi, %rsp
	call	*%rdi
	leave
	ret
bare_end bare_frame_pointer

bare_function bare_realigned
	push	%rbx
	mov	%rsp, %rbx
	and	$-64, %rsp
	call	*%rdi
	mov	%rbx, %rsp
	pop	%rbx
	ret
bare_end bare_realigned

/* Data lies between its paths, and the last leaves by a tail jump. */
bare_function bare_branches
	test	%esi, %esi
	jz	2f
	lea	-24(%rsp), %rsp
	jmp	1f
	.quad	0x5555555555e80f06
1:	call	.Lunnamed
	lea	24(%rsp), %rsp
	ret
2:	jmp	bare_fixed_frame
bare_end bare_branches

.Lunnamed:
	push	%rdi
	call	*(%rsp)
	pop	%rdi
	ret

bare_function bare_syscall
	push	%rbx
	mov	%rdi, %rax
	mov	%rsi, %rdi
	syscall
	pop	%rbx
	ret
bare_end bare_syscall

function call_lower_down
	push	%rbp
	.cfi_adjust_cfa_offset 8
	.cfi_offset %rbp, -16
	mov	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	mov	%rsi, %rsp
	call	*%rdi
	leave
	.cfi_def_cfa %rsp, 8
	ret
end call_lower_down

bare_function own_restorer
	mov	$__NR_rt_sigreturn, %eax
	syscall
bare_end own_restorer

#define GENERAL rax, rbx, rdx, rsi, rdi, rbp, r8, r9, r10, r12, r13, r14, r15
#define VECTOR 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15

/* Copies between the processor and a struct machine, in either direction. */
.macro move out, op, reg, state
	.if \out
	\op	%\reg, \state + .Lat(%rip)
	.else
	\op	\state + .Lat(%rip), %\reg
	.endif
.endm

.macro registers out, state
	.set	.Lat, 0
	.irp	reg, GENERAL
	move	\out, mov, \reg, \state
	.set	.Lat, .Lat + 8
	.endr
	.irp	n, VECTOR
	move	\out, vmovdqu, ymm\n, \state
	.set	.Lat, .Lat + 32
	.endr
.endm

#define RBP (5 * 8)
#define FLAGS (13 * 8 + 16 * 32)
#define RED_ZONE (FLAGS + 8)

.macro with_machine name, instruction:vararg
function \name
	.irp	reg, rbx, rbp, r12, r13, r14, r15, rax
	push	%\reg
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset %\reg, 0
	.endr
	push	before + FLAGS(%rip)
	.cfi_adjust_cfa_offset 8
	popf
	.cfi_adjust_cfa_offset -8
	.irp	n, VECTOR
	mov	before + RED_ZONE + 8 * \n(%rip), %rax
	mov	%rax, -128 + 8 * \n(%rsp)
	.endr
	registers 0, before
	\instruction
	registers 1, after
	.irp	n, VECTOR
	mov	-128 + 8 * \n(%rsp), %rax
	mov	%rax, after + RED_ZONE + 8 * \n(%rip)
	.endr
	pushf
	.cfi_adjust_cfa_offset 8
	pop	after + FLAGS(%rip)
	.cfi_adjust_cfa_offset -8
	cld
	vzeroupper
	.irp	reg, rax, r15, r14, r13, r12, rbp, rbx
	pop	%\reg
	.cfi_adjust_cfa_offset -8
	.cfi_restore %\reg
	.endr
	ret
end \name
.endm

	with_machine around_syscall, syscall
	with_machine around_fchmod, call *fchmod@GOTPCREL(%rip)

/* As around_syscall, but rbp keeps the frame and the call has rsp at rdi. */
function around_syscall_at
	.irp	reg, rbx, r12, r13, r14, r15, rbp
	push	%\reg
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset %\reg, 0
	.endr
	mov	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	mov	%rbp, before + RBP(%rip)
	push	before + FLAGS(%rip)
	popf
	mov	%rdi, %rsp
	registers 0, before
	syscall
	registers 1, after
	mov	%rbp, %rsp
	.cfi_def_cfa_register %rsp
	pushf
	.cfi_adjust_cfa_offset 8
	pop	after + FLAGS(%rip)
	.cfi_adjust_cfa_offset -8
	cld
	vzeroupper
	.irp	reg, rbp, r15, r14, r13, r12, rbx
	pop	%\reg
	.cfi_adjust_cfa_offset -8
	.cfi_restore %\reg
	.endr
	ret
end around_syscall_at
