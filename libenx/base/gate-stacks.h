/* SPDX-License-Identifier: MIT */
/*
 * Stacks on which the gate runs, for a syscall instruction that may have no
 * room on its own. Each back end hands them out in its own way.
 */
#ifndef LIBENX_GATE_STACKS_H
#define LIBENX_GATE_STACKS_H

#define ENX_GATE_STACKS_SIZE (1 << 20)

#ifndef __ASSEMBLER__
#include "visibility.h"

extern ENX_HIDDEN char enx_gate_stacks[ENX_GATE_STACKS_SIZE];
#endif

#endif
