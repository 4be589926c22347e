// SPDX-License-Identifier: MIT
/*
 * Usage: spent COUNT PRELOAD COMMAND...
 * Runs a command that many times, with a preload unless that is empty. Prints
 * the wall and CPU nanoseconds of each run.
 */
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "clock.h"

/* Runs that share it then meet the same changes of its speed. */
static void keep_to_one_cpu(void)
{
	cpu_set_t allowed, one = { 0 };

	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		err(1, "sched_getaffinity");
	for (int cpu = CPU_SETSIZE - 1; cpu >= 0 && !CPU_COUNT(&one); cpu--)
		if (CPU_ISSET(cpu, &allowed))
			CPU_SET(cpu, &one);
	if (sched_setaffinity(0, sizeof(one), &one))
		err(1, "sched_setaffinity");
}

int main(int argc, char **argv)
{
	posix_spawn_file_actions_t quiet;

	if (argc < 4)
		errx(2, "name a count, a preload and a command");
	keep_to_one_cpu();
	if (*argv[2])
		setenv("LD_PRELOAD", argv[2], 1);
	posix_spawn_file_actions_init(&quiet);
	posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null",
					 O_WRONLY, 0);
	for (long left = strtol(argv[1], NULL, 10); left > 0; left--) {
		double start = read_clock(CLOCK_MONOTONIC), cpu = 0;
		pid_t child;

		if (posix_spawnp(&child, argv[3], &quiet, NULL, argv + 3,
				 environ) ||
		    !reap(child, &cpu))
			errx(1, "%s has failed", argv[3]);
		printf("%.0f %.0f\n", read_clock(CLOCK_MONOTONIC) - start, cpu);
	}
	return 0;
}
