/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The library, its tables and its maps, which only an update may change. Every
 * check rests on them, so they are kept while any check runs.
 */
#ifndef KMOD_SEALS_H
#define KMOD_SEALS_H

#include "kmod/call/call.h"

/* ENX_OP_SEAL. */
int enx_seals_add(struct enx_process *process, u64 start, u64 size);
/* For a call that would change `range`. `reason` goes in the report. */
enum enx_outcome enx_seals_check(struct enx_call *call, struct enx_range range,
				 const char *reason);
/* Looks at the mappings, after a call whose range could not be known for sure.
 */
enum enx_outcome enx_seals_verify(struct enx_call *call);
/* For a load: nothing but the gate may have set the library's sandbox flag. */
enum enx_outcome enx_seals_check_flag(struct enx_call *call);
/* For a call that could get round them: it gets `error`, unless they only
 * audit. */
enum enx_outcome enx_seals_deny(struct enx_call *call, int error);

#endif
