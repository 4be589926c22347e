/* SPDX-License-Identifier: MIT */
/* What timer.c is linked with: something to repeat. */
#ifndef BENCH_CALLS_H
#define BENCH_CALLS_H

struct call {
	const char *name;
	/* Gives the nanoseconds that child processes have spent on it. */
	double (*repeat)(long count);
};

/* The last has no name. */
extern const struct call calls[];

#endif
