/* SPDX-License-Identifier: MIT */
/* What every program here uses to have its stack walked, and to say so. */
#ifndef TESTS_PROBE_H
#define TESTS_PROBE_H

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "case.h"

/* One guarded call by each way in. Async-signal-safe, and changes nothing. */
static inline void probe(void)
{
	int saved = errno;

	CHECK(fchmod(-1, 0) && errno == EBADF);
	CHECK(mknodat(-1, "none", 0, 0) && errno == EBADF);
	errno = saved;
}

#ifdef __cplusplus
extern "C" {
#endif
/* protection.c. Writes what enx_status says, with no other system call. */
void print_protection(void);

/*
 * stepper.c. Single-steps the code in between, and probes from a signal handler
 * at each instruction the first time that it is reached.
 */
void start_stepping(void);
void stop_stepping(void);
/* Lets the code run free after that many. */
void limit_steps(size_t count);
/* Whether it has stopped in the object that holds `address`. */
int stepped_in_object(const void *address);
#ifdef __cplusplus
}
#endif

#endif
