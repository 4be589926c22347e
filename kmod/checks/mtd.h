/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The mtd check (moving-target defence). The calls that it picks are the
 * guarded ones and any that the operator adds. Each needs a nonce from the
 * redirect path; a wrapper's will not do.
 */
#ifndef KMOD_MTD_H
#define KMOD_MTD_H

#include <linux/nospec.h>

#include "kmod/call/call.h"

/* ENX_OP_PICK. */
int enx_mtd_pick(struct enx_process *process, u64 address);

static inline bool enx_mtd_has_picked(const struct enx_call *call)
{
	return call->setup->checks & ENX_CHECK_MTD &&
	       call->number < ENX_FLOW_CALLS &&
	       test_bit(array_index_nospec(call->number, ENX_FLOW_CALLS),
			call->process->image.picked);
}

#endif
