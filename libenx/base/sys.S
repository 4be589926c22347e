/* SPDX-License-Identifier: MIT */
#include <asm/unistd.h>

#include "asm.h"

function enx_sys_raw
	mov	%rdi, %rax
	mov	%rsi, %rdi
	mov	%rdx, %rsi
	mov	%rcx, %rdx
	mov	%r8, %r10
	mov	%r9, %r8
	mov	8(%rsp), %r9
	syscall
label enx_sys_site
	/* A shadow stack allows no return to an address that no call has pushed. */
	lea	enx_sys_child(%rip), %rcx
	cmp	%rcx, (%rsp)
	je	enx_sys_child
	ret
end enx_sys_raw

/* A clone's new stack holds this address, then a function and its argument. */
function enx_sys_child
	.cfi_undefined %rip
	pop	%rax
	pop	%rax
	pop	%rdi
	call	*%rax
	mov	%eax, %esi
	mov	$__NR_exit_group, %edi
	call	enx_sys_raw
	hlt
end enx_sys_child
