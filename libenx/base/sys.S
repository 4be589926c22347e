/* SPDX-License-Identifier: MIT */
#include <asm/unistd.h>

#include "asm.h"
#include "route.h"

function enx_sys_raw
	mov	%rdi, %rax
	mov	%rsi, %rdi
	mov	%rdx, %rsi
	mov	%rcx, %rdx
	mov	%r8, %r10
	mov	%r9, %r8
	mov	8(%rsp), %r9
	cmpq	$0, enx_route + ENX_ROUTE_CALL(%rip)
	jne	.Lrouted
	syscall
label enx_sys_site
	/* A shadow stack allows no return to an address that no call has pushed. */
	lea	enx_sys_child(%rip), %rcx
	cmp	%rcx, (%rsp)
	jne	1f
	pop	%rcx
	.cfi_remember_state
	.cfi_undefined %rip
	jmp	enx_sys_child
	.cfi_restore_state
1:	ret

/* Of the library's own calls, only mmap has six arguments. */
.Lrouted:
	movq	%xmm15, %rcx
	cmp	$__NR_mmap, %eax
	cmovne	%rcx, %r9
	jne	1f
	shl	$32, %rcx
	mov	%r8d, %r8d
	or	%rcx, %r8
1:	call	*enx_route + ENX_ROUTE_CALL(%rip)
	xor	%r8d, %r8d
	xor	%r9d, %r9d
	ret
end enx_sys_raw

/* A clone's new stack holds this address, then a function and its argument. */
function enx_sys_child
	.cfi_undefined %rip
	pop	%rax
	pop	%rdi
	call	*%rax
	mov	%eax, %esi
	mov	$__NR_exit_group, %edi
	call	enx_sys_raw
	hlt
end enx_sys_child

	.section .bss.enx_fixed, "aw", @nobits
	.p2align 3
label enx_route
	.skip	ENX_ROUTE_SIZE
