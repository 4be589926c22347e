// SPDX-License-Identifier: MIT
/*
 * Usage: crowd threads|processes COUNT
 * Starts that many, which only wait, and then prints a line.
 */
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STACK_SIZE 65536

static __attribute__((noreturn)) void *wait_for_ever(void *unused)
{
	(void)unused;
	for (;;)
		pause();
}

static int add_thread(void)
{
	pthread_attr_t small;
	pthread_t thread;

	return pthread_attr_init(&small) ||
	       pthread_attr_setstacksize(&small, STACK_SIZE) ||
	       pthread_create(&thread, &small, wait_for_ever, NULL);
}

static int add_process(void)
{
	pid_t child = fork();

	if (!child)
		wait_for_ever(NULL);
	return child < 0;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(2, "name threads or processes, and a count");
	for (long left = strtol(argv[2], NULL, 10); left > 1; left--)
		if (strcmp(argv[1], "threads") ? add_process() : add_thread())
			errx(1, "cannot start so many %s", argv[1]);
	puts("ready");
	fflush(stdout);
	wait_for_ever(NULL);
}
