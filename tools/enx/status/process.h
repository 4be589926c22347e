/* SPDX-License-Identifier: MIT */
/* How a running process is protected, as the module and the process say. */
#ifndef TOOL_PROCESS_H
#define TOOL_PROCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include <enx/relaxations.h>
#include <enx/settings.h>

struct enx_protection {
	bool active; /* its stacks are checked; if not, the rest is zero */
	bool enrolled;
	unsigned int checks, audit; /* ENX_CHECK_* */
	unsigned int own_audit; /* `audit`, unless root has switched it */
	unsigned int jit, switches, io_uring;
	unsigned int objects, mapless;
	unsigned int syscalls, lifted; /* of its table, if it has one */
	unsigned int offered; /* the checks that it could run */
	unsigned int require_full;
	unsigned int backend; /* enum enx_backend_kind */
	unsigned int denied; /* ENX_LAYER_* */
	uint32_t in_force; /* the relaxations whose causes the module sees */
	uint64_t relaxed[ENX_RELAXATION_COUNT]; /* how often each was used */
	/* These come from the process itself, if it may be read. */
	unsigned int require_kernel, require_user, children, narrowing,
		allowed_count;
	unsigned int profile, stale, picks, flow; /* as in struct enx_status */
	unsigned int per_program, program, align_ids, types; /* likewise */
	bool blind; /* it can look up functions unseen */
	uint64_t allowed[ENX_MAX_ALLOWED];
};

enum enx_state {
	ENX_FULL,
	ENX_REDUCED,
	ENX_UNPROTECTED,
	/* Of a service only. */
	ENX_STOPPED,
	ENX_FAILED
};

/* Returns NULL, or why there is no answer. */
const char *enx_process_ask(pid_t pid, struct enx_protection *answer);

bool enx_process_audits(const struct enx_protection *process);
/* Why it is reduced, as a set of relaxations. */
unsigned int enx_process_reasons(const struct enx_protection *process);
/* Those, and all others that it has used. */
unsigned int enx_process_relaxations(const struct enx_protection *process);
enum enx_state enx_process_state(const struct enx_protection *process);

#endif
