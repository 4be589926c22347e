/* SPDX-License-Identifier: MIT */
/*
 * Under ENX_CHILDREN, a wrapper that starts a program calls a relay in place of
 * libc's function. The relay completes the new program's environment, and then
 * calls libc.
 */
#ifndef LIBENX_RELAY_H
#define LIBENX_RELAY_H

#include <stdint.h>

/*
 * `address` is the function that a wrapper stands in front of. Gives what the
 * wrapper is to call: its relay if it has one, or else that function.
 */
uint64_t enx_relay_insert(int wrapper, uint64_t address);

#endif
