// SPDX-License-Identifier: MIT
/*
 * Usage: cancel COUNT
 * Cancels that many threads on their way into a guarded call that blocks for
 * ever, or in it. Half of them call past the wrapper. Prints how many ended.
 */
#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <time.h>

#include "../awkward/probe.h"

#define PATIENCE 30 /* seconds */

static int listener;
static sem_t started;

static void *block(void *function)
{
	sem_post(&started);
	((int (*)(int, void *, void *))function)(listener, NULL, NULL);
	return NULL;
}

static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000 + time.tv_nsec;
}

/* Nanoseconds that are enough for a thread to get through the gate and block.
 */
static long measure_span(void)
{
	long start;

	probe();
	start = now();
	for (int i = 0; i < 100; i++)
		probe();
	return (now() - start) / 50 + 20000;
}

/* On one processor, the timer that wakes us stops the thread wherever it is. */
static void share_processor(void)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	CHECK(!sched_setaffinity(0, sizeof(one), &one) &&
	      !prctl(PR_SET_TIMERSLACK, 1));
}

static void cancel(void *function, long delay)
{
	struct timespec deadline = { .tv_sec = time(NULL) + PATIENCE };
	pthread_t thread;
	void *result;

	CHECK(!pthread_create(&thread, NULL, block, function));
	CHECK(!pthread_setschedparam(thread, SCHED_IDLE,
				     &(struct sched_param){ 0 }));
	CHECK(!sem_wait(&started) && !usleep(delay / 1000));
	CHECK(!pthread_cancel(thread));
	CHECK(!pthread_timedjoin_np(thread, &result, &deadline) &&
	      result == PTHREAD_CANCELED);
}

int main(int argc, char **argv)
{
	void *functions[] = { accept,
			      dlsym(dlopen(LIBC_SO, RTLD_LAZY), "accept") };
	struct sockaddr unnamed = { .sa_family = AF_UNIX };
	long span, done = 0;

	listener = socket(AF_UNIX, SOCK_STREAM, 0);
	CHECK(argc == 2 &&
	      !bind(listener, &unnamed, sizeof(unnamed.sa_family)) &&
	      !listen(listener, 1));
	CHECK(!sem_init(&started, 0, 0));
	share_processor();
	span = measure_span();
	for (; done < atol(argv[1]); done++)
		cancel(functions[done % 2], random() % span);
	printf("%ld\n", done);
	return 0;
}
