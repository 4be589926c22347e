/* SPDX-License-Identifier: MIT */
/* See wrapper-path.h. */
#include <enx/abi.h>
#include <enx/gate-frame.h>

#include "libenx/base/asm.h"
#include "registers.h"

#define MAX_ERRNO 4095

/* A wrapper jumps here with its index in r11d. */
function enx_gate_wrapper
	sub	$ENX_FRAME_SIZE, %rsp
	.cfi_adjust_cfa_offset ENX_FRAME_SIZE
	arguments store, ENX_FRAME_REGS
	preserved store, ENX_FRAME_REGS
	mov	%r11d, ENX_FRAME_INDEX(%rsp)
	lea	ENX_FRAME_REGS(%rsp), %rdi
	mov	%r11d, %esi
	call	enx_gate_choose
	test	%rax, %rax
	jnz	.Ljump

	load	r10, ENX_FRAME_VALUE_0, ENX_FRAME_REGS
	load	r8, ENX_FRAME_VALUE_1, ENX_FRAME_REGS
	load	r9, ENX_FRAME_VALUE_2, ENX_FRAME_REGS
	xor	%edi, %edi
	mov	$ENX_OP_AUTHORISE, %esi
	movabs	$ENX_REQUEST, %rax
	syscall
label enx_gate_authorised
	/* After an error, zero the root in r8, which makes the validation fail. */
	cmp	$-MAX_ERRNO, %rax
	cmovae	%rdi, %r8
	/*
	 * Store the only copy of the nonce inverted. It is inverted back only if
	 * the walk passes, so code that skips the walk presents a wrong one.
	 */
	not	%rax
	mov	%rax, ENX_FRAME_NONCE(%rsp)
	xor	%eax, %eax
	lea	ENX_FRAME_REGS(%rsp), %rdi
	mov	ENX_FRAME_INDEX(%rsp), %esi
	mov	%r8, %rcx
	mov	%r9, %r8
	call	enx_gate_validate
	/* The xor below both restores the nonce and adds the verdict to it. */
	not	%rdx
	test	%rdx, %rdx
	jns	.Lrefused

	xor	%rdx, ENX_FRAME_NONCE(%rsp)
	mov	%rax, %r11
	arguments load, ENX_FRAME_REGS
	call	*%r11
label enx_gate_called
	movq	$0, ENX_FRAME_NONCE(%rsp)
	add	$ENX_FRAME_SIZE, %rsp
	.cfi_remember_state
	.cfi_adjust_cfa_offset -ENX_FRAME_SIZE
	ret

	.cfi_restore_state
.Lrefused:
	movq	$0, ENX_FRAME_NONCE(%rsp)
.Ljump:
	mov	%rax, %r11
	arguments load, ENX_FRAME_REGS
	add	$ENX_FRAME_SIZE, %rsp
	.cfi_adjust_cfa_offset -ENX_FRAME_SIZE
	jmp	*%r11
end enx_gate_wrapper
