/* SPDX-License-Identifier: MIT */
/*
 * The gate of the `user` back end. Each entry stands in for the syscall
 * instruction before the address in rcx, and like it changes only rax, rcx and r11.
 */
#include <asm/unistd.h>

#include <enx/abi.h>

#include "libenx/intercept/frame.h"
#include "handlers.h"
#include "libenx/base/asm.h"
#include "libenx/base/gate-stacks.h"
#include "libenx/base/route.h"
#include "libenx/gate/registers.h"
#include "libenx/glibc/cancel.h"
#include "libenx/intercept/state.h"

#define CALLS 1024
#define EINTR 4
#define SIGSYS 31
#define PR_SET_SYSCALL_USER_DISPATCH 59
#define ROUTED_SIZE 32
#define RSP 7
#define RBX 3

/* DWARF expressions for a frame at the register `base`. */
.macro cfi_at base, number, offset
	.cfi_escape 0x10, \number, 3, 0x70 + \base, (\offset) & 0x7f | 0x80, (\offset) >> 7
.endm

.macro cfi_saved reg, number, base
	cfi_at \base, \number, (8 * \number)
.endm

.macro cfi_same reg, number, base
	.cfi_same_value \number
.endm

.macro cfi_site base, skew=0
	.cfi_escape 0x0f, 4, 0x70 + \base, (ENX_CALL_SP + \skew) & 0x7f | 0x80, \
		(ENX_CALL_SP + \skew) >> 7, 0x06
	cfi_at \base, 16, (ENX_CALL_IP + \skew)
.endm

.macro cfi_frame base
	cfi_site \base
	arguments cfi_saved, \base
	preserved cfi_saved, \base
.endm

.macro cfi_entry
	.cfi_def_cfa %rsp, 0
	.cfi_register %rip, %rcx
.endm

/* Goes on if the call is a plain one, and keeps the flags either way. */
.macro if_plain otherwise
	mov	%rax, %r11
	.cfi_register %rax, %r11
	lahf
	seto	%al
	cmp	$CALLS, %r11
	jae	1f
	cmpl	$0, enx_user_doubt_count(%rip)
	jne	1f
	bt	%r11, enx_user_policy + ENX_USER_PLAIN(%rip)
	jc	2f
1:	add	$0x7f, %al
	sahf
	mov	%r11, %rax
	jmp	\otherwise
2:	add	$0x7f, %al
	sahf
	mov	%r11, %rax
	.cfi_same_value %rax
.endm

.macro step_past_red_zone
	lea	-ENX_RED_ZONE(%rsp), %rsp
	.cfi_def_cfa_offset ENX_RED_ZONE
	push	%rcx
	.cfi_def_cfa_offset ENX_RED_ZONE + 8
	.cfi_offset %rip, -ENX_RED_ZONE - 8
.endm

.macro go_back
	pop	%rcx
	.cfi_def_cfa_offset ENX_RED_ZONE
	.cfi_register %rip, %rcx
	lea	ENX_RED_ZONE(%rsp), %rsp
	.cfi_def_cfa_offset 0
	jmp	*%rcx
.endm

.macro stackless_call route=ENX_ROUTE_JUMP
	lea	9f(%rip), %r12
	jmp	*enx_route + \route(%rip)
9:
.endm

/* Restores everything from the frame at rbx, and clears the word at r11. */
.macro leave_for target:vararg
	mov	%rbx, %rsp
	cfi_frame RSP
	movups	ENX_CALL_XMM15(%rsp), %xmm15
	arguments load, 0
	preserved load, 0
	arguments cfi_same, 0
	preserved cfi_same, 0
	mov	ENX_CALL_IP(%rsp), %rcx
	push	ENX_CALL_FLAGS(%rsp)
	cfi_site RSP, 8
	popfq
	cfi_site RSP
	mov	%rcx, ENX_CALL_IP(%rsp) /* a last store, as in enx_user_on_sigsys */
	mov	ENX_CALL_SP(%rsp), %rsp
	cfi_entry
	movl	$0, (%r11)
	jmp	\target
	cfi_frame RBX
.endm

function enx_user_on_signal
	consult	ENX_USER_PREPARE_HANDLER
	jrcxz	.Lhandle
	/* The signal's frame is on a gate stack. Move it by rcx, to the program's. */
label enx_user_move_frame
	mov	FPREGS(%rdx), %r8
	mov	XSAVE_SIZE_AT(%r8), %r9d
	cmpl	$XSAVE_MAGIC, XSAVE_MAGIC_AT(%r8)
	je	1f
	mov	$FXSAVE_SIZE, %r9d
1:	lea	7(%r8, %r9), %r9
	and	$-8, %r9
2:	sub	$8, %r9
	mov	(%r9), %r10
	mov	%r10, (%r9, %rcx)
	cmp	%rsp, %r9
	jne	2b
	add	%rcx, FPREGS(%rdx, %rcx)
	add	%rcx, %rsp
label enx_user_moved_frame
	add	%rcx, %rsi
	add	%rcx, %rdx
.Lhandle:
	mov	%rax, %r11
	xor	%eax, %eax
	jmp	*%r11
end enx_user_on_signal

/* Unwinders know this by its name or its bytes, so it has no unwind data. */
	nop
	.type	__restore_rt, @function
__restore_rt:
label enx_user_restore
	mov	$__NR_rt_sigreturn, %rax
	syscall
	.size	__restore_rt, . - __restore_rt

function enx_user_trip
	mov	$__NR_getpid, %eax
	syscall
	ret
end enx_user_trip

/*
 * For a call that dispatch has stopped, this does the work of rt_sigreturn by
 * hand, which is faster, and which no filter of the program's can forbid.
 */
function enx_user_on_sigsys
	consult	ENX_USER_SEE_SIGSYS
	test	%rax, %rax
	jnz	.Lhandle
	mov	%rdx, %r11
	mov	FPREGS(%r11), %rsi
	cmpl	$XSAVE_MAGIC, XSAVE_MAGIC_AT(%rsi)
	jne	1f
	mov	XSAVE_FEATURES_AT(%rsi), %eax
	mov	XSAVE_FEATURES_AT + 4(%rsi), %edx
	xrstor64 (%rsi)
	jmp	2f
1:	fxrstor64 (%rsi)
	.set	.Lplace, 8 + GREGS
2:	.irp	reg, r8, r9, r10, r11, r12, r13, r14, r15, rdi, rsi, rbp, rbx, rdx, rax, rcx
	mov	.Lplace(%rsp), %\reg
	.set	.Lplace, .Lplace + 8
	.endr
	mov	8 + GREGS + 8 * REG_RIP(%rsp), %r11
	push	8 + GREGS + 8 * REG_EFL(%rsp)
	.cfi_adjust_cfa_offset 8
	popfq
	.cfi_adjust_cfa_offset -8
	/* The analyser takes the switch of stacks to begin after the last store. */
	mov	%r11, -8(%rsp)
	mov	8 + GREGS + 8 * REG_RSP(%rsp), %rsp
label enx_user_gate_start
	cfi_entry
	jmp	*%r11
end enx_user_on_sigsys

function enx_user_from_glibc
	cfi_entry
	if_plain enx_user_on_its_stack
.Lplain:
	step_past_red_zone
	call	*enx_route + ENX_ROUTE_CALL(%rip)
label enx_user_plain_returned
	go_back
end enx_user_from_glibc

function enx_user_from_elsewhere
	cfi_entry
	if_plain enx_user_on_gate_stack
	jmp	.Lplain
end enx_user_from_elsewhere

function enx_user_from_cancel
	cfi_entry
	if_plain enx_user_on_its_stack
	step_past_red_zone
label enx_user_plain_test
	mov	8 + ENX_RED_ZONE + ENX_CANCEL_FLAG_AT(%rsp), %r11
	testb	$ENX_CANCELLED, (%r11)
	jnz	1f
	call	*enx_route + ENX_ROUTE_CALL(%rip)
label enx_user_plain_made
	.cfi_remember_state
	go_back
	.cfi_restore_state
1:	mov	$-EINTR, %rax
	jmp	enx_user_plain_made
end enx_user_from_cancel

/* No register matters to rt_sigreturn, so it can have r12. */
function enx_user_from_restorer
	cfi_entry
	/* signals.c has put the stack pointer and its complement after FPREGS. */
	mov	FPREGS + 8(%rsp), %r12
	cmp	GREGS + 8 * REG_RSP(%rsp), %r12
	je	1f
	not	%r12
	cmp	FPREGS + 16(%rsp), %r12
	jne	1f
	movb	$1, enx_user_rerouted(%rip)
1:	mov	$__NR_rt_sigreturn, %eax
	stackless_call
	hlt
end enx_user_from_restorer

/* Dispatch stops this call. signals.c then finds the number and the site on the stack. */
function enx_user_raise
	cfi_entry
	step_past_red_zone
	push	%rax
	.cfi_adjust_cfa_offset 8
	mov	$__NR_getpid, %eax
	syscall
label enx_user_raised
	hlt
end enx_user_raise

function enx_user_on_gate_stack
	cfi_entry
	mov	%rcx, %r11
	.cfi_register %rip, %r11
	.set	.Lframe, -ENX_CALL_SIZE
	.rept	ENX_USER_STACKS
	.set	.Lframe, .Lframe + ENX_USER_STACK_SIZE
	mov	$1, %ecx
	xchg	%ecx, enx_gate_stacks + .Lframe + ENX_CALL_BUSY(%rip)
	jrcxz	1f
	jmp	2f
1:	lea	enx_gate_stacks + .Lframe(%rip), %rcx
	jmp	.Ltaken
2:
	.endr
	mov	%r11, %rcx
	jmp	enx_user_on_its_stack
.Ltaken:
	mov	%r11, ENX_CALL_IP(%rcx)
	mov	%rsp, ENX_CALL_SP(%rcx)
	mov	%rcx, %rsp
	cfi_site RSP
	jmp	enx_user_run
end enx_user_on_gate_stack

function enx_user_on_its_stack
	cfi_entry
	mov	%rsp, %r11
	.cfi_def_cfa %r11, 0
	lea	-ENX_RED_ZONE - ENX_CALL_SIZE(%rsp), %rsp
	mov	%rcx, ENX_CALL_IP(%rsp)
	mov	%r11, ENX_CALL_SP(%rsp)
	cfi_site RSP
	jmp	enx_user_run
end enx_user_on_its_stack

/* rsp is at a struct enx_user_call that has the site and its stack pointer. */
function enx_user_run
	cfi_site RSP
	pushfq
	cfi_site RSP, 8
	pop	ENX_CALL_FLAGS(%rsp)
	cfi_site RSP
	arguments store, 0
	preserved store, 0
	movups	%xmm15, ENX_CALL_XMM15(%rsp)
	mov	%rsp, %rbx
	cfi_frame RBX
	cld

	/* The secret is taken first, so whoever skips the checks has none. */
label enx_user_judge
	and	$-16, %rsp
	cmpq	$0, enx_route + ENX_ROUTE_SECRET(%rip)
	je	1f
	rdgsbase %rax
	movq	%rax, %xmm15
	xor	%eax, %eax
1:	mov	%rbx, %rdi
	call	*enx_user + ENX_USER_BEFORE(%rip)
	mov	ENX_CALL_HOW(%rbx), %r13d
	test	$ENX_HOW_ANSWERED, %r13d
	jnz	.Lleave
	test	$ENX_HOW_SIGRETURN, %r13d
	jnz	.Lsigreturn
	test	$ENX_HOW_RAISE, %r13d
	jnz	.Lraise
	test	$ENX_HOW_RETRY, %r13d
	jnz	.Lretry

	.set	.Lplace, ENX_CALL_MADE
	.irp	reg, rax, rdi, rsi, rdx, r10, r8, r9
	mov	.Lplace(%rbx), %\reg
	.set	.Lplace, .Lplace + 8
	.endr
	movq	%xmm15, %rcx
	movups	ENX_CALL_XMM15(%rbx), %xmm15
	test	$ENX_HOW_SECRET_IN_R9, %r13d
	cmovnz	%rcx, %r9
	shl	$32, %rcx
	test	$ENX_HOW_SECRET_IN_R8, %r13d
	jz	1f
	or	%rcx, %r8
1:	test	$ENX_HOW_SECRET_IN_RDI, %r13d
	jz	1f
	or	%rcx, %rdi
1:	test	$ENX_HOW_STACKLESS, %r13d
	jnz	.Lstackless
label enx_user_test
	mov	ENX_CALL_CANCEL(%rbx), %rcx
	testb	$ENX_CANCELLED, (%rcx)
	jnz	.Lcancelled
	call	*enx_route + ENX_ROUTE_CALL(%rip)
label enx_user_made
	xor	%edi, %edi
	xor	%r8d, %r8d
	xor	%r9d, %r9d
	mov	%rax, (%rbx)
	test	$ENX_HOW_FOLLOW_UP, %r13d
	jz	.Lleave
	mov	%rbx, %rsp
	and	$-16, %rsp
	mov	%rbx, %rdi
	call	*enx_user + ENX_USER_AFTER(%rip)
.Lleave:
	lea	ENX_CALL_BUSY(%rbx), %r11
.Lleave_and_clear:
	leave_for *%rcx
.Lsigreturn:
	lea	ENX_CALL_BUSY(%rbx), %r11
	leave_for enx_user_from_restorer
.Lraise:
	lea	ENX_CALL_BUSY(%rbx), %r11
	leave_for enx_user_raise
.Lretry:
	lea	ENX_CALL_BUSY(%rbx), %r11
	leave_for enx_user_on_gate_stack
.Lcancelled:
	mov	$-EINTR, %rax
	jmp	enx_user_made

	/* A handler that interrupts the call is to run on the program's stack. */
.Lstackless:
	test	$ENX_HOW_OWN_STACK, %r13d
	cmovnz	ENX_CALL_SP(%rbx), %rsp
	mov	%rsp, %r14
	test	$ENX_HOW_32_BIT, %r13d
	jnz	.L32_bit
	stackless_call
label enx_user_jumped
	cmp	%rsp, %r14
	cmovne	%rsp, %rbx
label enx_user_found_frame
	test	%rax, %rax
	jnz	enx_user_made
	test	$ENX_HOW_CLONES, %r13d
	jz	enx_user_made

	/*
	 * A child does not inherit dispatch. The secret is still in r9. With rcx as
	 * the last call left it, signals.c would take the next for a restart.
	 */
	test	$ENX_HOW_REINSTALL, %r13d
	jz	1f
	mov	$__NR_rt_sigaction, %eax
	mov	$SIGSYS, %edi
	lea	enx_user + ENX_USER_ACTION(%rip), %rsi
	xor	%edx, %edx
	mov	$8, %r10d
	xor	%ecx, %ecx
	stackless_call
1:	test	$ENX_HOW_ARM, %r13d
	jz	1f
	mov	$__NR_prctl, %eax
	mov	$PR_SET_SYSCALL_USER_DISPATCH, %edi
	mov	$1, %esi
	mov	enx_route + ENX_ROUTE_CALL(%rip), %rdx
	mov	$ROUTED_SIZE, %r10d
	xor	%r8d, %r8d
	xor	%ecx, %ecx
	stackless_call
1:	movq	$0, (%rbx)
	test	$ENX_HOW_SHARES_FRAME, %r13d
	jz	.Lleave
	lea	ENX_CALL_BUSY + 4(%rbx), %r11
	jmp	.Lleave_and_clear

	/* In audit mode alone. Its arguments are in rbx, rbp and rcx too, which waits in r8. */
.L32_bit:
	mov	%rbx, %r15
	cfi_frame 15
	mov	%r8, %rcx
	mov	8 * 3(%r15), %rbx
	stackless_call ENX_ROUTE_32_BIT
	mov	%r15, %rbx
	jmp	enx_user_made
end enx_user_run
label enx_user_gate_end

/* The instruction never runs. It is there to give the walk its first site. */
function enx_user_update
	lea	enx_user_update_site(%rip), %rcx
	mov	$__NR_brk, %eax
	jmp	enx_user_on_its_stack
	syscall
label enx_user_update_site
	ret
end enx_user_update
