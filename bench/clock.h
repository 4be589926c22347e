/* SPDX-License-Identifier: MIT */
/* Times, in nanoseconds. Under -icount, each is one guest instruction. */
#ifndef BENCH_CLOCK_H
#define BENCH_CLOCK_H

#include <stdbool.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

static inline double read_clock(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

/* Adds a child's CPU time to `spent`. True if it has succeeded. */
static inline bool reap(pid_t child, double *spent)
{
	struct rusage used;
	int status;

	if (child < 0 || wait4(child, &status, 0, &used) != child)
		return false;
	*spent += (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) * 1e9 +
		  (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) * 1e3;
	return !status;
}

#endif
