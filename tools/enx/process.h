/* SPDX-License-Identifier: MIT */
/* How a running process is protected, as the module and the process say. */
#ifndef ENX_PROCESS_H
#define ENX_PROCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include <enx/settings.h>

struct enx_protection {
	bool active; /* its stacks are checked; if not, the rest is zero */
	bool enrolled;
	unsigned int checks, audit; /* ENX_CHECK_* */
	unsigned int jit, io_uring;
	unsigned int objects, mapless;
	unsigned int syscalls, lifted; /* of its table, if it has one */
	unsigned int offered; /* the checks that it could run */
	/* These come from the process itself, if it may be read. */
	unsigned int require_kernel, children, narrowing, allowed_count;
	unsigned int profile, stale, picks, flow; /* as in struct enx_status */
	bool blind; /* an indirect call may reach any function */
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

/* X(name, word) */
#define ENX_REASONS(X)            \
	X(NO_MODULE, "no-module") \
	X(NO_MAP, "no-map")       \
	X(JIT, "jit")             \
	X(IO_URING, "io-uring")   \
	X(CHECKS, "checks")       \
	X(TABLE_LIFTED, "table-lifted")

enum {
#define X(name, word) ENX_REASON_##name,
	ENX_REASONS(X)
#undef X
	ENX_REASON_COUNT
};

/* Returns NULL, or why there is no answer. */
const char *enx_process_ask(pid_t pid, struct enx_protection *answer);

bool enx_process_audits(const struct enx_protection *process);
/* Why it is reduced: a bit for each ENX_REASON_*. */
unsigned int enx_process_reasons(const struct enx_protection *process);
enum enx_state enx_process_state(const struct enx_protection *process);

#endif
