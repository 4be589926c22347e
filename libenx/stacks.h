/* SPDX-License-Identifier: MIT */
/* The extent of a stack, when the module has not given it. */
#ifndef LIBENX_STACKS_H
#define LIBENX_STACKS_H

#include "space.h"

void enx_stacks_start(void);

/* The hooks of a struct enx_space. */
struct enx_range enx_stacks_own(uint64_t sp);
enum enx_readable enx_stacks_readable(uint64_t address);

#endif
