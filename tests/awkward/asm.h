/* SPDX-License-Identifier: MIT */
/* Assembler macros for the tests. A bare function has no unwind data. */
/* clang-format off */
.macro label name
	.globl	\name
\name:
.endm

.macro bare_function name
	.p2align 4
	.type	\name, @function
	label	\name
.endm

.macro bare_end name
	.size	\name, . - \name
.endm

.macro function name
	bare_function \name
	.cfi_startproc
.endm

.macro end name
	.cfi_endproc
	bare_end \name
.endm

	.section .note.GNU-stack, "", @progbits
