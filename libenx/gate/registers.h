/* SPDX-License-Identifier: MIT */
/*
 * Assembler macros by which both paths save and restore registers. The C that
 * they call uses no vector register, so only these need it.
 */
/* clang-format off */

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
