/* SPDX-License-Identifier: MIT */
/*
 * The check `mtd` (moving-target defence): a picked system call runs only under
 * a one-time number. The nonce of the redirect path is that number, so the
 * library has only to say which calls are picked.
 */
#ifndef LIBENX_MTD_H
#define LIBENX_MTD_H

#include <enx/calls.h>

/* `picked` starts as zeros. False, and it stays so, if the check does not run.
 */
bool enx_check_mtd_pick(struct enx_calls *picked);

#endif
