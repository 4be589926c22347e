/* SPDX-License-Identifier: MIT */
/*
 * What the wrappers of syscall, prctl and dlsym do before anything else. Each
 * is given the caller's registers, and gives the guarded call that they ask
 * for, or ENX_NO_CALL.
 */
#ifndef LIBENX_HOOKS_H
#define LIBENX_HOOKS_H

#include <stdint.h>

#define ENX_NO_CALL (-1)

int enx_hook_syscall(uint64_t *regs);
int enx_hook_prctl(uint64_t *regs);
int enx_hook_dlsym(uint64_t *regs);
/* The gate does this one's work, and then jumps to the second with an errno. */
int enx_hook_seal(uint64_t *regs);
int enx_hook_seal_result(int error);

#endif
