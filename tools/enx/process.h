/* SPDX-License-Identifier: MIT */
/* How a running process is protected, as the module and the process say. */
#ifndef ENX_PROCESS_H
#define ENX_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

struct enx_protection {
	bool active; /* its stacks are checked; if not, the rest is zero */
	bool enrolled;
	unsigned int checks, audit; /* ENX_CHECK_* */
	unsigned int jit, io_uring;
	unsigned int objects, mapless;
};

/* Returns NULL, or why there is no answer. */
const char *enx_process_ask(pid_t pid, struct enx_protection *answer);

#endif
