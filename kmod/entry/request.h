/* SPDX-License-Identifier: GPL-2.0-only */
/* The boundary with the library: see include/enx/abi.h. */
#ifndef KMOD_REQUEST_H
#define KMOD_REQUEST_H

#include "kmod/call/call.h"

static inline bool enx_is_request(const struct pt_regs *regs)
{
	return regs->orig_ax == ENX_REQUEST && !regs->di;
}

/* From a thread that is not enrolled. */
void enx_request_from_outside(struct pt_regs *regs);
enum enx_outcome enx_request_serve(struct enx_call *call);

#endif
