/* SPDX-License-Identifier: GPL-2.0-only */
/* The nonce check: both ways into the gate, and the way back out. */
#ifndef KMOD_NONCE_H
#define KMOD_NONCE_H

#include "call.h"

int enx_nonce_start(void);
void enx_nonce_stop(void);

bool enx_nonce_guards(const struct enx_call *call);
/* With some arguments. */
bool enx_nonce_may_guard(const struct enx_process *process, u32 number);
int enx_nonce_pick(struct enx_process *process, u64 address);
/* ENX_OP_AUTHORISE. */
enum enx_outcome enx_nonce_authorise(struct enx_call *call);
enum enx_outcome enx_nonce_check(struct enx_call *call);

#endif
