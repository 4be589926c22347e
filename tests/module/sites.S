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

label bare_gate
	mov	ANSWER_NUMBER(%rsp), %rax
	mov	ENX_ANSWER_IP(%rsp), %rcx
	popfq
	mov	ENX_ANSWER_SP - 8(%rsp), %rsp
	lea	-2(%rcx), %r11
	jmp	*%r11

label bare_touch
	movb	$0, (%r11)
	lea	-2(%rcx), %r11
	jmp	*%r11

label bare_echo
	call	bare_fetch_line
	ud2

	.section .note.GNU-stack, "", @progbits
