/* SPDX-License-Identifier: MIT */
/*
 * Stands in for mlockall. The kernel counts enx's tables and maps against the
 * limit on locked memory, and the usual 8 MiB has no room for them.
 */
#ifndef LIBENX_LOCK_ALL_H
#define LIBENX_LOCK_ALL_H

void enx_lock_all_start(void);

#endif
