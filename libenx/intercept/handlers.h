/* SPDX-License-Identifier: MIT */
/* For the assembly of the signal handlers that the kernel is given. */
/* clang-format off */

/* In a ucontext_t, and in the state of the vector registers. */
#define GREGS 40
#define REG_RSP 15
#define REG_RIP 16
#define REG_EFL 17
#define FPREGS 224
#define XSAVE_MAGIC_AT 464
#define XSAVE_MAGIC 0x46505853
#define XSAVE_SIZE_AT 468
#define FXSAVE_SIZE 512
#define XSAVE_FEATURES_AT 472

/* Calls a `function` of enx_user with a handler's arguments, and keeps them. Its result is in rax and rcx. */
.macro consult function
	.irp	reg, rdi, rsi, rdx
	push	%\reg
	.cfi_adjust_cfa_offset 8
	.endr
	call	*enx_user + \function(%rip)
	mov	%rdx, %rcx
	.irp	reg, rdx, rsi, rdi
	pop	%\reg
	.cfi_adjust_cfa_offset -8
	.endr
.endm
