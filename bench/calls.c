// SPDX-License-Identifier: MIT
/*
 * Usage: calls getppid|open|fchmod local|mixed DEPTH COUNT [seccomp]
 * Prints the nanoseconds that one call takes: the median of several batches.
 */
#include <err.h>
#include <fcntl.h>
#include <seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "frames.h"

#define BATCHES 9

static descent local0;
static FRAME(local3, local0);
static FRAME(local2, local3);
static FRAME(local1, local2);
static FRAME(local0, local1);
static FRAME(inner, in_library);
FRAME(in_program, inner);

static const char *call;
static long count;

static void run_batch(void)
{
	if (!strcmp(call, "getppid"))
		for (long i = 0; i < count; i++)
			getppid();
	else if (!strcmp(call, "fchmod"))
		for (long i = 0; i < count; i++)
			fchmod(-1, 0);
	else if (!strcmp(call, "open"))
		for (long i = 0; i < count; i++)
			close(open("/dev/null", O_RDONLY));
	else
		errx(2, "%s: unknown call", call);
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static int by_value(const void *a, const void *b)
{
	double x = *(const double *)a, y = *(const double *)b;

	return (x > y) - (x < y);
}

static void measure(void)
{
	double times[BATCHES];

	for (int i = 0; i < BATCHES; i++) {
		double start = now();

		run_batch();
		times[i] = (now() - start) / (double)count;
	}
	qsort(times, BATCHES, sizeof(*times), by_value);
	printf("%.1f\n", times[BATCHES / 2]);
}

void (*work)(void) = measure;

/* The cheapest filter there is: the kernel caches its answer for each call. */
static void install_filter(void)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

	if (!filter ||
	    seccomp_rule_add(filter, SCMP_ACT_KILL, SCMP_SYS(reboot), 0) ||
	    seccomp_load(filter))
		errx(1, "cannot install a seccomp filter");
}

int main(int argc, char **argv)
{
	if (argc < 5)
		errx(2, "name a call, a stack, a depth and a count");
	call = argv[1];
	count = strtol(argv[4], NULL, 10);
	if (argc > 5)
		install_filter();
	(strcmp(argv[2], "mixed") != 0 ? local0 : in_program)(
		(int)strtol(argv[3], NULL, 10));
	return 0;
}
