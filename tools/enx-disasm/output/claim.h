/* SPDX-License-Identifier: MIT */
/*
 * A claim tells other processes that a file is being analysed for a store. It
 * is a lock on a file that only the store's owner can open, so nobody else can
 * hold the analyser up. It only saves time: without one, each does the work
 * itself.
 */
#ifndef DISASM_CLAIM_H
#define DISASM_CLAIM_H

#include <enx/store.h>

struct enx_claim {
	int store, fd;
	char name[ENX_STORE_NAME_SIZE];
};

/* False if another process has it, and is not waited for or takes too long. */
bool enx_claim_take(struct enx_claim *claim, int store,
		    struct enx_digest content, bool wait);
/* For any claim that has been tried. */
void enx_claim_drop(struct enx_claim *claim);

#endif
