/* SPDX-License-Identifier: MIT */
/* The two ways into the gate. The C that they call uses no vector register. */
#include <enx/abi.h>

#include "asm.h"
#include "gate.h"

#define REGS_SIZE (17 * 8)
#define MAX_ERRNO 4095

/* Applies `op` to each register and its DWARF number. */
.macro arguments op, base
	\op rax, 0, \base
	\op rdx, 1, \base
	\op rcx, 2, \base
	\op rsi, 4, \base
	\op rdi, 5, \base
	\op r8, 8, \base
	\op r9, 9, \base
	\op r10, 10, \base
.endm

.macro preserved op, base
	\op rbx, 3, \base
	\op rbp, 6, \base
	\op r12, 12, \base
	\op r13, 13, \base
	\op r14, 14, \base
	\op r15, 15, \base
.endm

.macro store reg, number, base
	mov	%\reg, \base + 8 * \number(%rsp)
.endm

.macro load reg, number, base
	mov	\base + 8 * \number(%rsp), %\reg
.endm

/* DW_CFA_expression: the register is saved at rsp + offset. */
.macro cfi_at_sp number, offset
	.cfi_escape 0x10, \number, 3, 0x77, (\offset) & 0x7f | 0x80, (\offset) >> 7
.endm

.macro cfi_stored reg, number, base
	cfi_at_sp \number, (\base + 8 * \number)
.endm

.macro cfi_loaded reg, number, base
	.cfi_same_value \number
.endm

/* The caller's rsp and rip are in a struct enx_answer at rsp + offset. */
.macro cfi_answer offset
	.cfi_escape 0x0f, 4, 0x77, (\offset + ENX_ANSWER_SP) & 0x7f | 0x80, \
		(\offset + ENX_ANSWER_SP) >> 7, 0x06
	cfi_at_sp 16, (\offset + ENX_ANSWER_IP)
.endm

/* The first way. A wrapper jumps here with its index in r11d. */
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
	/* After an error, r8 is no root. */
	cmp	$-MAX_ERRNO, %rax
	cmovae	%rdi, %r8
	/* The only copy of the nonce, and of no use until it is turned back. */
	not	%rax
	mov	%rax, ENX_FRAME_NONCE(%rsp)
	xor	%eax, %eax
	lea	ENX_FRAME_REGS(%rsp), %rdi
	mov	ENX_FRAME_INDEX(%rsp), %esi
	mov	%r8, %rcx
	mov	%r9, %r8
	call	enx_gate_validate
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

/*
 * The second way. The module resumes a thread here with rsp at its answer, 16
 * bytes aligned and on one of the gate's own stacks. Only rcx and r11 may change, as across any system call.
 */
function enx_gate_sent_back
	cfi_answer 0
	sub	$REGS_SIZE + 8, %rsp
	cfi_answer (REGS_SIZE + 8)
	arguments store, 0
	arguments cfi_stored, 0
	preserved store, 0
	mov	%rsp, %rdi
	lea	REGS_SIZE + 8(%rsp), %rsi
	call	enx_gate_answer
	mov	%rax, (%rsp)
	arguments load, 0
	arguments cfi_loaded, 0
	mov	REGS_SIZE + 8 + ENX_ANSWER_IP(%rsp), %rcx
	add	$REGS_SIZE + 8 + ENX_ANSWER_FLAGS, %rsp
	cfi_answer 0
	popfq
	cfi_answer -8
	mov	ENX_ANSWER_SP - 8(%rsp), %rsp
	.cfi_def_cfa %rsp, 0
	.cfi_register %rip, %rcx
	lea	-2(%rcx), %r11
	jmp	*%r11
end enx_gate_sent_back

/* The module cannot fault in the page that its answer needs, so we do. */
function enx_gate_touch
	.cfi_def_cfa %rsp, 0
	.cfi_register %rip, %rcx
	movb	$0, (%r11)
	lea	-2(%rcx), %r11
	jmp	*%r11
end enx_gate_touch

/* No stack was free, so the thread has yielded in place of the call in r11. */
function enx_gate_retry
	.cfi_def_cfa %rsp, 0
	.cfi_register %rip, %rcx
	mov	%r11, %rax
	lea	-2(%rcx), %r11
	jmp	*%r11
end enx_gate_retry
label enx_gate_end
