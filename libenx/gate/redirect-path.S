/* SPDX-License-Identifier: MIT */
/* See redirect-path.h. */
#include <enx/abi.h>

#include "libenx/base/asm.h"
#include "registers.h"

#define REGS_SIZE (17 * 8)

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

/*
 * The module resumes a thread here with rsp at its answer, which is aligned to
 * 16 bytes and lies on a stack that the module has lent it. As across any system
 * call, only rcx and r11 may change.
 */
function enx_gate_redirected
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
end enx_gate_redirected

/* A probe may not fault, so it has us fault in the page at r11 for it. */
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
