/* SPDX-License-Identifier: MIT */
/*
 * Code for the analyser to read; none of it runs. Plain labels have no type, so
 * they tell the test where to look and tell the analyser nothing.
 */
.macro function name
	.p2align 4
	.globl	\name
	.protected \name
	.type	\name, @function
\name:
.endm

.macro described name
	function \name
	.cfi_startproc
.endm

.macro push_described reg
	push	%\reg
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset %\reg, 0
.endm

.macro dispatch table
	lea	\table(%rip), %rdx
	movslq	(%rdx,%rdi,4), %rax
	add	%rdx, %rax
	jmp	*%rax
.endm

	.text

/* Calls and tail jumps */

described leaf
	ret
	.cfi_endproc

described other_leaf
	ret
	.cfi_endproc

described caller
	push_described rbp
	call	leaf
after_direct:
	call	puts@PLT
after_plt:
	call	*putchar@GOTPCREL(%rip)
after_got:
	call	*%rbx
after_register:
	call	*variable(%rip)
after_variable:
	call	hidden_choice
after_ifunc:
	pop	%rbp
	.cfi_adjust_cfa_offset -8
	ret
	.cfi_endproc

described tail_first
	jmp	tail_second
	.cfi_endproc

described tail_second
	jz	leaf
	js	tail_first
	jmp	puts@PLT
	.cfi_endproc

described tail_pointer
	jmp	*%rdi
	.cfi_endproc

described tail_to_open
	jmp	tail_pointer
	.cfi_endproc

described tail_table
	lea	functions(%rip), %rax
	jmp	*(%rax,%rdi,8)
	.cfi_endproc

described push_and_return
	push	%rdi
	.cfi_adjust_cfa_offset 8
	ret
	.cfi_endproc

described retpoline
	call	1f
0:	pause
	jmp	0b
1:	mov	%rax, (%rsp)
in_retpoline:
	ret
	.cfi_endproc

described falls
	xor	%eax, %eax
	.cfi_endproc
falls_padding:
described fallen_into
	ret
	.cfi_endproc

described ends_in_call
	call	*%rax
	.cfi_endproc

described switcher
	dispatch switcher_table
switcher_case:
	ret
	.cfi_endproc

described switcher_cold
	ret
	.cfi_endproc

described catcher
	.cfi_lsda 0x1b, catcher_lsda
	call	leaf
	ret
	.cfi_endproc

/* As gcc lays out a fragment that begins with a landing pad. */
described catcher_cold
	nop
	.cfi_def_cfa_offset 48
catcher_pad:
	add	$40, %rsp
	.cfi_def_cfa_offset 8
	ret
	.cfi_endproc

	.globl	choice, unknown_choice
	.type	choice, @gnu_indirect_function
	.type	hidden_choice, @gnu_indirect_function
	.type	unknown_choice, @gnu_indirect_function
choice:
hidden_choice:
	lea	leaf(%rip), %rax
	lea	other_leaf(%rip), %rdx
	cmovz	%rdx, %rax
	ret
unknown_choice:
	lea	leaf(%rip), %rax
	cmovz	variable(%rip), %rax
	ret

/* System calls and roots */

described kernel_calls
	mov	$2, %r8d
	mov	%r8d, %eax
	syscall
after_open:
	mov	$3, %eax
	jz	0f
	mov	$4, %eax
0:	syscall
after_either:
	syscall
after_result:
	ret
	.cfi_endproc

described cloner
	mov	$56, %eax
	.cfi_endproc
	syscall
after_clone:
	test	%rax, %rax
	jz	clone_child
clone_parent:
	ret
clone_child:
	xor	%ebp, %ebp
	call	*%r9
after_thread:
	mov	$60, %eax
	syscall
past_exit:
	ret

described forker
	mov	$56, %eax
	syscall
after_fork:
	test	%rax, %rax
	jnz	0f
	call	*%r9
after_fork_child:
0:	ret
	.cfi_endproc

	.p2align 4
	.skip	15, 0x90
	.cfi_startproc
	.cfi_signal_frame
	.byte	0
restorer:
	mov	$15, %rax
restorer_trap:
	syscall
	.cfi_endproc

function start
	mov	%rsp, %rdi
	call	leaf
	jmp	start_rest
	.p2align 4
start_rest:
	call	*%rax
after_entry:
	hlt

function switch_stacks
	push	%rbp
	mov	%rsp, (%rdi)
	mov	(%rsi), %rsp
switched:
	pop	%rbp
	ret

/* Unwind data that is wrong */

described silent_push
	push	%rbp
	mov	%rdi, %rbp
	call	leaf
after_silent_push:
	pop	%rbp
	ret
	.cfi_endproc

described early_return
	push_described rbx
	jz	second_exit
	pop	%rbx
	.cfi_adjust_cfa_offset -8
	ret
second_exit:
	pop	%rbx
	ret
	.cfi_endproc

described hosts_subroutine
	push_described rbx
	ud2
subroutine:
	ret
	.cfi_endproc

described calls_subroutine
	call	subroutine
	ret
	.cfi_endproc

/* And some that is right, although the code alone would not show it. */

described lends_frame
	mov	%rbp, 16(%rdi)
	mov	%rdi, %rbp
	.cfi_def_cfa %rbp, 32
	.cfi_offset %rbp, -16
lent_frame:
	call	*%rsi
	leave
	.cfi_def_cfa %rsp, 8
	ret
	.cfi_endproc

described holds_data
	jmp	0f
	.byte	0x48, 0xb8
0:	call	leaf
after_data:
	ret
	nop; nop; nop; nop
	.cfi_endproc

/* No unwind data */

function bare
	push	%rbx
	sub	$32, %rsp
	mov	%rdi, %rbx
	call	leaf
after_bare:
	add	$32, %rsp
	pop	%rbx
bare_return:
	ret

function bare_aligned
	push	%rbp
	mov	%rsp, %rbp
	and	$-64, %rsp
	call	leaf
after_aligned:
	leave
	ret

function bare_stashed
	mov	%rsp, %rax
	sub	$64, %rsp
	and	$-32, %rsp
	mov	%rax, 8(%rsp)
	call	leaf
after_stashed:
	mov	8(%rsp), %rsp
	ret

function bare_vfork
	pop	%rdi
	mov	$58, %eax
	syscall
after_vfork:
	push	%rdi
	ret

function bare_switch
	push	%rbx
	dispatch bare_table
bare_case:
	pop	%rbx
	ret

function bare_labels
	push	%rbx
	lea	bare_label(%rip), %r8
	jz	0f
	mov	%rdi, %r8
0:	jmp	*%r8
bare_label:
	pop	%rbx
	ret

/* Only the heights show that these calls do not return. */
function bare_dies
	push	%rbx
	call	*%rdi
unnamed:
	sub	$8, %rsp
	call	leaf
after_unnamed:
	add	$8, %rsp
	ret

function bare_rejoins
	jz	rejoined
	push	%rbx
	call	*%rdi
rejoined:
	ret

function bare_unknowable
	sub	%rdi, %rsp
	call	leaf
after_unknowable:
	ud2

	.p2align 4
constants:
	.byte	0xe8, 0, 0, 0, 0x10, 0xec, 0x06, 0x06

	.section .rodata
switcher_table:
	.long	switcher_case - switcher_table, switcher_cold - switcher_table
bare_table:
	.long	bare_case - bare_table
catcher_lsda:
	.byte	0x1b
	.long	catcher_cold - .
	.byte	0xff, 0x01, 4
	.byte	0, 5, 1, 0

	.data
variable:
	.quad	leaf
	.section .data.rel.ro, "aw"
functions:
	.quad	leaf, 0, other_leaf

	.section .note.GNU-stack, "", @progbits
