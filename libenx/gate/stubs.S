/* SPDX-License-Identifier: MIT */
/* The exported wrappers. Each tells the gate its place in wrappers.def. */
#include "libenx/base/asm.h"

/*
 * They have pages of their own, and a spare one, as a program that patches a
 * function tends to make two pages writable. An operator can allow that.
 */
	.p2align 12, 0xcc
	.globl	enx_stubs_start, enx_stubs_end
	.hidden	enx_stubs_start, enx_stubs_end
enx_stubs_start:
	.set	.Lindex, 0

.macro stub name
	.p2align 4
	.globl	\name
	.type	\name, @function
\name:
	.cfi_startproc
	mov	$.Lindex, %r11d
	jmp	enx_gate_wrapper
end \name
	.set	.Lindex, .Lindex + 1
.endm

.macro versions name, old, current
	stub	\name\()_old
	.symver	\name\()_old, \name@\old, remove
	stub	\name\()_current
	.symver	\name\()_current, \name@@\current, remove
.endm

.macro since name, version
	stub	\name\()_since
	.symver	\name\()_since, \name@\version, remove
.endm

#define DIRECT(function, call, kinds) stub function
#define VALIDATE(function, call, kinds) stub function
#define VERSIONS(function, call, kinds, old, current) versions function, old, current
#define SINCE(function, call, kinds, version) since function, version
#define HOOK(function, hook) stub function
#define GUARD(call, kinds)
#include "wrappers.def"

	.p2align 12, 0xcc
	.skip	4096, 0xcc
enx_stubs_end:
