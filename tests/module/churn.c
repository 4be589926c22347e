// SPDX-License-Identifier: MIT
/*
 * Usage: churn threads|forks|execs|live COUNT
 * Starts COUNT threads or processes, each of which makes guarded calls by both
 * ways into the gate, and prints how many ended well. With "live", all exist
 * at once: it prints "ready" then, and lets them go at SIGUSR1.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define BATCH 4

static pthread_barrier_t everyone;
static sigset_t release;

static bool work(void)
{
	char name[] = "/";

	/* renameat2 has no wrapper, and fails here before it does anything. */
	return close(open(name, O_PATH)) == 0 &&
	       renameat2(AT_FDCWD, name, AT_FDCWD, name, ~0U) < 0;
}

static void *run_thread(void *stay)
{
	bool good = work();

	if (stay) {
		pthread_barrier_wait(&everyone);
		pthread_barrier_wait(&everyone);
		good &= work();
	}
	return good ? &everyone : NULL;
}

static void hold(void)
{
	int number;

	pthread_barrier_wait(&everyone);
	puts("ready");
	fflush(stdout);
	sigwait(&release, &number);
	pthread_barrier_wait(&everyone);
}

static int run_threads(int count, bool stay)
{
	pthread_t *threads = calloc(count, sizeof(*threads));
	pthread_attr_t small;
	int good = 0;
	void *result;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 65536);
	pthread_barrier_init(&everyone, NULL, count + 1);
	for (int i = 0; i < count; i++)
		if (pthread_create(&threads[i], &small, run_thread,
				   stay ? &everyone : NULL))
			errx(1, "cannot start thread %d", i);
	if (stay)
		hold();
	for (int i = 0; i < count; i++)
		good += !pthread_join(threads[i], &result) && result;
	free(threads);
	return good;
}

static int run_processes(int count, bool exec)
{
	int good = 0, status;

	for (int i = 0; i < count; i++) {
		if (fork())
			continue;
		if (exec)
			execl("/proc/self/exe", "churn", NULL);
		_exit(exec || !work());
	}
	while (wait(&status) > 0)
		good += status == 0;
	return good;
}

int main(int argc, char **argv)
{
	int good = 0, left;

	if (argc < 3)
		return !work();
	left = atoi(argv[2]);
	if (!strcmp(argv[1], "live")) {
		/* Inherited, so that only hold() takes the signal. */
		sigemptyset(&release);
		sigaddset(&release, SIGUSR1);
		pthread_sigmask(SIG_BLOCK, &release, NULL);
		good = run_threads(left, true);
		left = 0;
	}
	for (; left > 0; left -= BATCH) {
		int count = left < BATCH ? left : BATCH;

		if (!strcmp(argv[1], "threads"))
			good += run_threads(count, false);
		else
			good += run_processes(count, !strcmp(argv[1], "execs"));
	}
	printf("%d\n", good);
	return 0;
}
