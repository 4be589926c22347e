/* SPDX-License-Identifier: MIT */
#ifndef LIBENX_SANDBOX_H
#define LIBENX_SANDBOX_H

#include <stdint.h>

/*
 * Sees a system call before it is made. If it installs a seccomp filter, the
 * library makes no call of its own from then on.
 */
void enx_sandbox_notice(int number, uint64_t a, uint64_t b, uint64_t c);

#endif
