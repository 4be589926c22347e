/* SPDX-License-Identifier: MIT */
/* The arguments of the call that a walk starts at, whichever way it has come.
 */
#ifndef LIBENX_OPERANDS_H
#define LIBENX_OPERANDS_H

#include "core/walk/walk-state.h"
#include "libenx/base/wrapper-ids.h"

static inline int enx_operands_number(const struct enx_walk *walk)
{
	return walk->wrapper ? walk->number : (int)walk->regs[ENX_RAX];
}

/* `index` counts from 0. */
static inline uint64_t enx_operand(const struct enx_walk *walk, int index)
{
	return walk->regs[enx_argument_register(index, !walk->wrapper)];
}

static inline bool enx_operands_go_to(const struct enx_walk *walk, int wrapper)
{
	return walk->wrapper == walk->space->sensitive[wrapper];
}

/* The index of the system call's own first. syscall() takes its number before.
 */
static inline int enx_operands_first(const struct enx_walk *walk)
{
	return enx_operands_go_to(walk, ENX_WRAPPER_syscall);
}

/* No memory can lie there, so the kernel refuses the call. */
static inline bool enx_operand_is_wild(uint64_t pointer)
{
	return pointer - 4096 >= 1ULL << 56;
}

#endif
