/* SPDX-License-Identifier: MIT */
#include "asm.h"

	.text
function set_trap_flag
	pushf
	.cfi_adjust_cfa_offset 8
	andb	$~1, 1(%rsp)
	or	%dil, 1(%rsp)
	popf
	.cfi_adjust_cfa_offset -8
	ret
end set_trap_flag
