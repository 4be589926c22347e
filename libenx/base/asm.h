/* SPDX-License-Identifier: MIT */
/* Shared by the assembly files. */
/* clang-format off */
#include <cet.h>

.macro label name
	.globl	\name
	.hidden	\name
\name:
.endm

.macro function name
	.p2align 4
	.type	\name, @function
label \name
	.cfi_startproc
.endm

.macro end name
	.cfi_endproc
	.size	\name, . - \name
.endm

	.section .note.GNU-stack, "", @progbits
	.text
