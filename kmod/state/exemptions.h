/* SPDX-License-Identifier: GPL-2.0-only */
/* The violations that the operator has exempted, by their IDs. */
#ifndef KMOD_EXEMPTIONS_H
#define KMOD_EXEMPTIONS_H

#include "state.h"

/* Serves ENX_OP_EXEMPT. */
int enx_exemptions_read(struct enx_process *process, u64 address, u64 count,
			u64 flags);
/* 0, -E2BIG or -ENOMEM. */
int enx_exemptions_add(struct enx_process *process, u64 id);
bool enx_exemptions_have(const struct enx_process *process, u64 id);

#endif
