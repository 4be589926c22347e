/* SPDX-License-Identifier: MIT */
/*
 * The check `origin`: each system call comes from an instruction that can issue
 * it. The back end enforces that. The library gives it the pins, which are the
 * pairs of an instruction and a call number that the maps allow.
 */
#ifndef LIBENX_ORIGIN_H
#define LIBENX_ORIGIN_H

#include <enx/abi.h>

#include "libenx/base/read-only.h"

/* `pins` has room for ENX_MAX_PINS. Gives how many there are. */
uint32_t enx_check_origin_pin(struct enx_draft draft, __u64 *pins);

#endif
