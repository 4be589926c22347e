/* SPDX-License-Identifier: MIT */
/* The bounds of the stack that glibc gave a thread. */
#ifndef LIBENX_THREAD_STACK_H
#define LIBENX_THREAD_STACK_H

#include <enx/abi.h>

void enx_thread_stack_start(void);
/* Without its guard. Empty for the first thread, or if they were not found. */
struct enx_range enx_thread_stack(void);

#endif
