// SPDX-License-Identifier: MIT
#include "warm.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/common/store.h"
#include "tools/common/vec.h"

struct job {
	uint64_t size;
	const char *path;
};

/* Gives the file's size, or 0 if there is plainly nothing to do for it. */
static size_t find_work(int store, const char *path)
{
	struct enx_input input;
	size_t size = 0;

	if (!enx_input_open(&input, path) && !enx_store_has_link(store, &input))
		size = input.size;
	enx_input_close(&input);
	return size;
}

static size_t count_workers(size_t jobs)
{
	size_t count = 1;
	cpu_set_t allowed;

	if (!sched_getaffinity(0, sizeof(allowed), &allowed))
		count = CPU_COUNT(&allowed);
	count = count < jobs ? count : jobs;
	return count < ENX_STORE_MAX_ANALYSERS ? count :
						 ENX_STORE_MAX_ANALYSERS;
}

void enx_warm(int store, char *const *paths, size_t count,
	      void (*analyse)(int store, const char *path))
{
	VEC(struct job) jobs = { 0 };
	enx_words children = { 0 };
	pid_t child = -1;

	for (size_t i = 0; i < count && !faccessat(store, ".", W_OK, 0); i++) {
		size_t size = find_work(store, paths[i]);

		if (size)
			vec_push(&jobs, { size, paths[i] });
	}
	vec_sort(&jobs);
	for (size_t i = count_workers(jobs.count); i > 1 && child; i--) {
		child = fork();
		if (child > 0)
			vec_push(&children, child);
	}
	while (jobs.count) {
		const char *path = vec_pop(&jobs).path;

		/* Another worker may have done it meanwhile. */
		if (find_work(store, path))
			analyse(store, path);
	}
	if (!child)
		_exit(0);
	while (children.count)
		waitpid((pid_t)vec_pop(&children), NULL, 0);
	free(children.items);
	free(jobs.items);
}
