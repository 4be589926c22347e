// SPDX-License-Identifier: MIT
/*
 * Usage: PROGRAM NANOSECONDS [CALL local|mixed|handed DEPTH THREADS]...
 * For each case, prints the CPU time of one call in nanoseconds: the median of
 * the threads' batches. One batch of every thread takes about NANOSECONDS.
 */
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "calls.h"
#include "clock.h"
#include "frames.h"

#define BATCHES 5
#define MAX_THREADS 64
/* Reading the clock is a system call, which a batch has to outweigh. */
#define SHORTEST_BATCH 4e5

static descent local0;
static FRAME(local3, local0);
static FRAME(local2, local3);
static FRAME(local1, local2);
static FRAME(local0, local1);
static FRAME(inner, in_library);
FRAME(in_program, inner);

static struct {
	const struct call *call;
	descent *stack;
	int depth;
	double batch;
	pthread_barrier_t together;
	double times[BATCHES * MAX_THREADS];
	int count;
} run;

static inline __attribute__((always_inline)) double time_batch(long count)
{
	double start = read_clock(CLOCK_THREAD_CPUTIME_ID),
	       children = run.call->repeat(count);

	return read_clock(CLOCK_THREAD_CPUTIME_ID) - start + children;
}

static void measure(void)
{
	long count = 1;

	time_batch(count);
	while (time_batch(count) < run.batch)
		count *= 2;
	pthread_barrier_wait(&run.together);
	for (int i = 0; i < BATCHES; i++)
		run.times[__atomic_fetch_add(&run.count, 1, __ATOMIC_RELAXED)] =
			time_batch(count) / (double)count;
	pthread_barrier_wait(&run.together);
}

void (*work)(void) = measure;

/* Each frame hands the pointer down, and the walk follows it up again. */
__attribute__((noinline)) void hand_down(int depth, void (*job)(void))
{
	if (depth > 1)
		hand_down(depth - 1, job);
	else
		job();
	__asm__ volatile("");
}

static void handed(int depth)
{
	hand_down(depth - 1, measure);
	__asm__ volatile("");
}

static void *descend(void *unused)
{
	run.stack(run.depth);
	return unused;
}

static int by_value(const void *a, const void *b)
{
	double x = *(const double *)a, y = *(const double *)b;

	return (x > y) - (x < y);
}

/* Gives the count of threads. */
static int prepare(char **words, double budget)
{
	int threads = (int)strtol(words[3], NULL, 10);

	run.call = calls;
	while (run.call->name && strcmp(run.call->name, words[0]) != 0)
		run.call++;
	if (!run.call->name || threads < 1 || threads > MAX_THREADS)
		errx(2, "%s with %s threads: no such case", words[0], words[3]);
	run.stack = !strcmp(words[1], "mixed")	? in_program :
		    !strcmp(words[1], "handed") ? handed :
						  local0;
	run.depth = (int)strtol(words[2], NULL, 10);
	run.batch = budget / threads > SHORTEST_BATCH ? budget / threads :
							SHORTEST_BATCH;
	run.count = 0;
	pthread_barrier_init(&run.together, NULL, threads);
	return threads;
}

int main(int argc, char **argv)
{
	pthread_t others[MAX_THREADS];

	if (argc % 4 != 2)
		errx(2, "name a call, a stack, a depth and threads");
	for (char **words = argv + 2; *words; words += 4) {
		int threads = prepare(words, strtod(argv[1], NULL));

		for (int i = 1; i < threads; i++)
			if (pthread_create(&others[i], NULL, descend, NULL))
				errx(1, "cannot start a thread");
		run.stack(run.depth);
		for (int i = 1; i < threads; i++)
			pthread_join(others[i], NULL);
		qsort(run.times, run.count, sizeof(*run.times), by_value);
		printf("%.1f\n", run.times[run.count / 2]);
	}
	return 0;
}
