/* SPDX-License-Identifier: MIT */
/* The code that an enrolment names. */
#include <enx/abi.h>

#define ANSWER_NUMBER 48 /* the nonce follows, so the two make rax */

.macro label name
	.globl	\name
\name:
.endm

.macro site name
label from_\name
	mov	%rcx, %r8
	mov	%rdx, %r10
	mov	%rsi, %rdx
	mov	%rdi, %rsi
	xor	%edi, %edi
	movabs	$ENX_REQUEST, %rax
	syscall
label bare_\name\()_site
	ret
.endm

	.text
	site	elsewhere
	site	authorise
	site	update
	site	raw

/* (site, sp, registers): rax, rdi, rsi, rdx, r10, r8 and r9, in that order. */
label bare_call_at
	push	%rbx
	mov	%rsp, %rbx
	mov	%rsi, %rsp
	mov	%rdi, %r11
	mov	%rdx, %rcx
	.set	.Lat, 0
	.irp	reg, rax, rdi, rsi, rdx, r10, r8, r9
	mov	.Lat(%rcx), %\reg
	.set	.Lat, .Lat + 8
	.endr
	call	*%r11
	mov	%rbx, %rsp
	pop	%rbx
	ret

	.p2align 2
label bare_spare_sites
	.rept	4
	syscall
	ret
	int3
	.endr

label bare_gate
	lock incl bare_redirects(%rip)
1:	cmpl	$0, bare_gate_is_shut(%rip)
	jne	1b
	mov	ANSWER_NUMBER(%rsp), %rax
	.set	.Lat, 0
	.irp	reg, rax, rdx, rdi
	xor	bare_gate_flips + .Lat(%rip), %\reg
	movq	$0, bare_gate_flips + .Lat(%rip)
	.set	.Lat, .Lat + 8
	.endr
	mov	ENX_ANSWER_IP(%rsp), %rcx
	popfq
	mov	ENX_ANSWER_SP - 8(%rsp), %rsp
	lea	-2(%rcx), %r11
	jmp	*%r11

label bare_touch
	movb	$0, (%r11)
	lea	-2(%rcx), %r11
	jmp	*%r11

label bare_retry
	movl	$0, bare_gate_is_shut(%rip)
	mov	%r11, %rax
	lea	-2(%rcx), %r11
	jmp	*%r11

label bare_echo
	call	bare_fetch_line
	ud2

	.section .note.GNU-stack, "", @progbits
