/* SPDX-License-Identifier: MIT */
/* A plugin for the cases to load, call through and tamper with. */
#include <asm/unistd.h>

#include "../awkward/asm.h"

	.text
function plugin_call
	push	%rax
	.cfi_adjust_cfa_offset 8
	call	*%rdi
	pop	%rax
	.cfi_adjust_cfa_offset -8
	ret
end plugin_call

/* Calls the program's function of that name, if it has set one. */
.macro hook name, array
function call_\name
	mov	\name@GOTPCREL(%rip), %rdi
	mov	(%rdi), %rdi
	test	%rdi, %rdi
	jnz	plugin_call@PLT
	ret
end call_\name
	.pushsection \array, "aw"
	.p2align 3
	.quad	call_\name
	.popsection
.endm

	hook	on_load, .init_array
	hook	on_unload, .fini_array

/* The file's e_entry, written as a program's would be. */
function plugin_entry
	.cfi_undefined %rip
	and	$-16, %rsp
	mov	on_entry@GOTPCREL(%rip), %rax
	call	*(%rax)
	hlt
end plugin_entry

/* Lends return addresses whose frames are one word. */
function plugin_lender
	call	*%rax
label plugin_after_call
	.skip	16, 0x90
label plugin_no_call
	xor	%edi, %edi
	mov	$__NR_exit_group, %eax
	syscall
	ud2
end plugin_lender

function plugin_mkdir
	mov	$__NR_mkdir, %eax
	syscall
	ret
end plugin_mkdir

/* Alone in its page, like the program's spare_code. */
	.p2align 12
function plugin_spare_code
	ret
	.skip	15, 0xcc
end plugin_spare_code
	.p2align 12
