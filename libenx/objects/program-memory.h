/* SPDX-License-Identifier: MIT */
/* The mappings that the process would have without enx. */
#ifndef LIBENX_PROGRAM_MEMORY_H
#define LIBENX_PROGRAM_MEMORY_H

#include <stdbool.h>

/*
 * In an update: locks them, as mlockall(MCL_CURRENT) would. False if they pass
 * the limit on locked memory, or /proc does not list them.
 */
bool enx_program_memory_lock(bool on_fault);

#endif
