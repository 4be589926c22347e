/* SPDX-License-Identifier: MIT */
/* What libenx.so says of itself, under the exported name `enx_status`. */
#ifndef ENX_STATUS_H
#define ENX_STATUS_H

#include <stdint.h>

/*
 * In writable memory, as these change when no system call may be made. With the
 * module, none of them can make a check pass.
 */
struct enx_hints {
	uint32_t sandboxed; /* the program has installed a seccomp filter */
	uint32_t mapless; /* a walk met an object that the tables lack */
	uint32_t unused;
	/* By enum enx_relaxation: the uses of which no module has been told. */
	uint64_t relaxed[32];
};

enum enx_flow_source {
	ENX_FLOW_NONE,
	ENX_FLOW_ANALYSED,
	ENX_FLOW_LEARNED
};

/* Read-only. Fields are only ever added at the end. */
struct enx_status {
	uint32_t size;
	uint32_t active; /* start-up is over, and the wrappers validate */
	uint32_t enrolled; /* with the module */
	uint32_t checks, audit; /* ENX_CHECK_* */
	uint32_t jit;
	uint32_t objects, mapless;
	const struct enx_hints *hints;
	uint32_t require_kernel;
	uint32_t children; /* enum enx_children */
	uint32_t allowed_count;
	const uint64_t *allowed; /* the IDs in ENX_ALLOW */
	/* The checks that run unless they are dropped, with this module. */
	uint32_t offered;
	uint32_t narrowing; /* its enx_narrowing_digest() */
	uint32_t profile; /* its enx_profile_digest(), or 0 */
	uint32_t stale; /* objects that have changed since it was learned */
	/* The process has looked up what the library could not follow, or can.
	 */
	uint32_t unbounded, looks_up;
	uint32_t picks; /* the enx_narrowing_digest() of ENX_MTD */
	uint32_t flow; /* enum enx_flow_source */
	uint32_t require_full;
	uint32_t counts_relaxations; /* the hints have `relaxed` */
	uint32_t backend; /* enum enx_backend_kind */
	uint32_t denied; /* the ENX_LAYER_* that the `user` back end lacks */
	uint32_t syscalls; /* in its table, if that back end enforces one */
	uint32_t require_user;
	uint32_t switches; /* stacks */
	uint32_t per_program; /* ENX_PER_PROGRAM's enx_profile_digest(), or 0 */
	uint32_t program; /* its place in that list, counted from 1, or 0 */
	uint32_t align_ids;
	uint32_t types; /* enum enx_types */
};

#endif
