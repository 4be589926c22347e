/* SPDX-License-Identifier: MIT */
/* A small library of fibers. A context is a stack pointer. */

.macro save
	.irp	reg, rbp, rbx, r12, r13, r14, r15
	push	%\reg
	.endr
	mov	%rsp, (%rdi)
.endm

.macro restore
	mov	%rsi, %rsp
	.irp	reg, r15, r14, r13, r12, rbx, rbp
	pop	%\reg
	.endr
.endm

	.text

/* void fiber_switch(void **from, void *to) */
	.globl	fiber_switch
	.type	fiber_switch, @function
fiber_switch:
	save
	restore
	mov	$marker_mode, %esi
	mov	%r12, %rdi
	ret
	.size	fiber_switch, . - fiber_switch

/* void fiber_switch_and_run(void **from, void *to, void (*on_top)(void)) */
	.globl	fiber_switch_and_run
	.type	fiber_switch_and_run, @function
fiber_switch_and_run:
	save
	restore
	jmp	*%rdx
	.size	fiber_switch_and_run, . - fiber_switch_and_run

	.set	marker_mode, 0644

	.section .note.GNU-stack, "", @progbits
