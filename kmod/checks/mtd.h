/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The mtd check (moving-target defence). The library picks a random set of
 * calls when a process starts. Those need a nonce from the redirect path,
 * whether or not they are guarded otherwise.
 */
#ifndef KMOD_MTD_H
#define KMOD_MTD_H

#include "kmod/call/call.h"

/* ENX_OP_PICK. */
int enx_mtd_pick(struct enx_process *process, u64 address);
bool enx_mtd_has_picked(const struct enx_call *call);

#endif
