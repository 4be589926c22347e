// SPDX-License-Identifier: MIT
#include "gate-stacks.h"

#include "sys.h"

/* The name keeps them out of the file: see read-only.ld. */
char enx_gate_stacks[ENX_GATE_STACKS_SIZE]
	__attribute__((aligned(ENX_PAGE), section(".bss.enx_stacks")));
