/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A seal is a range of memory that only an update may unmap, replace or make
 * writable. The library seals itself, its tables and its maps. Every check
 * rests on those, so seals hold as long as any check runs.
 */
#ifndef KMOD_SEALS_H
#define KMOD_SEALS_H

#include "kmod/call/call.h"

/* ENX_OP_SEAL. */
int enx_seals_add(struct enx_process *process, u64 start, u64 size);
/* For a call that would change `range`. `reason` goes in the report. */
enum enx_outcome enx_seals_check(struct enx_call *call, struct enx_range range,
				 const char *reason);
/* Inspects the sealed mappings, after a call whose range was not certain. */
enum enx_outcome enx_seals_verify(struct enx_call *call);
/* For a load: nothing but the gate may have set the library's sandbox flag. */
enum enx_outcome enx_seals_check_flag(struct enx_call *call);
/* Fails a call that could get round the seals with `error`, unless auditing. */
enum enx_outcome enx_seals_deny(struct enx_call *call, int error);
/* Whether the call would break a seal if it changed this range. */
bool enx_seals_meet(const struct enx_call *call, struct enx_range range);

#endif
