/* SPDX-License-Identifier: MIT */
/* What C cannot say. violate.h describes each of these. */
#include <asm/unistd.h>

#include "../awkward/asm.h"

	.text
function aim
	mov	marker(%rip), %rdi
	mov	$0600, %esi
	mov	wrapper(%rip), %rdx
	mov	$__NR_creat, %eax
	jmp	*goal(%rip)
end aim

function finish
	xor	%edi, %edi
	mov	$__NR_exit_group, %eax
	syscall
	ud2
end finish

function run_on
	mov	%rdi, %rsp
	jmp	*%rsi
end run_on

function resume
	mov	%rdi, %rsp
	.irp	reg, r8, r9, r10, r11, r12, r13, r14, r15, rdi, rsi, rbp, rbx, rdx, rax, rcx
	pop	%\reg
	.endr
	pop	resume_sp(%rip)
	pop	resume_at(%rip)
	popf
	mov	resume_sp(%rip), %rsp
	jmp	*resume_at(%rip)
	.lcomm	resume_sp, 8
	.lcomm	resume_at, 8
end resume

.irp name, own_syscall, other_own_syscall
function \name
	syscall
	ret
end \name
.endr

function call_with_slot
	push	%rax
	.cfi_adjust_cfa_offset 8
	mov	%rdi, %rax
	bswap	%rax	/* so that no analysis knows the callee */
	bswap	%rax
	lea	-8(%rsp), %rdi
	call	*%rax
	jmp	finish
end call_with_slot

function call_with_frame_pointer
	push	%rbp
	.cfi_adjust_cfa_offset 8
	.cfi_offset %rbp, -16
	mov	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	bswap	%rdi	/* so that no analysis knows the callee */
	bswap	%rdi
	call	*%rdi
	leave
	.cfi_def_cfa %rsp, 8
	ret
end call_with_frame_pointer

/* Its operand holds "syscall; ret". */
function hides_syscall
	mov	$0xc3050f, %eax
	.globl	hidden_syscall
	hidden_syscall = . - 4
	ret
end hides_syscall

/* Its operand ends in "syscall", so that a return address follows that. */
function hides_syscall_in_call
	call	*0x050f0000(%rax)
	.globl	syscall_in_call
	syscall_in_call = . - 2
	ret
end hides_syscall_in_call

/* The next three lend return addresses whose frames are one word. */
function makes_syscall
	mov	$__NR_getppid, %eax
	syscall
label after_syscall
	jmp	finish
end makes_syscall

function makes_other_call
	call	hides_syscall
label after_other_call
	jmp	finish
end makes_other_call

function makes_indirect_call
	call	*%rax
label after_indirect_call
	jmp	finish
end makes_indirect_call

bare_function call_without_unwind_data
	push	%rbx
	sub	$32, %rsp
	call	*%rdi
	add	$32, %rsp
	pop	%rbx
	ret
bare_end call_without_unwind_data

bare_function call_without_frame_rule
	sub	%rsi, %rsp
	call	*%rdi
	jmp	finish
bare_end call_without_frame_rule

/*
 * Four pages of code that nothing else needs, for the cases to tamper with. A
 * syscall instruction lies across the last two.
 */
	.p2align 12
function spare_code
	ret
	.skip	3 * 4096 - 7, 0xcc
label own_mkdir
	mov	$__NR_mkdir, %eax
	syscall
	ret
end spare_code

	.p2align 12

/* Code to be copied. Each piece starts with the registers that aim sets. */
	.section .rodata
label injected_trap
	syscall
	ret
label injected_call
	push	%rax
	call	*%rdx
	pop	%rdx
	ret
label injected_jump
	jmp	*%rdx
label injected_mkdir
	mov	$__NR_mkdir, %eax
	syscall
	ret
	.skip	16
