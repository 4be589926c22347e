/* SPDX-License-Identifier: MIT */
/* What /proc says of a process, apart from its protection. */
#ifndef TOOL_TASK_H
#define TOOL_TASK_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct enx_task {
	pid_t pid, parent;
	uint64_t started; /* in clock ticks since boot */
	bool randomised;
	char name[64];
	char *exe; /* NULL if it may not be read */
};

/*
 * The ID under which /proc shows the process's memory. That is another thread's
 * once the first has exited.
 */
pid_t enx_task_living(pid_t pid);
/* False if it has ended. */
bool enx_task_read(pid_t pid, struct enx_task *task);
double enx_task_age(const struct enx_task *task);
bool enx_task_runs_script(pid_t pid);
/* Its environment at exec, unless it has written a title over that. */
char **enx_task_environment(pid_t pid);
/* Whether it works for a user that the daemon has logged in, or runs a job of.
 */
bool enx_task_is_session(const struct enx_task *task,
			 const struct enx_task *daemon);
/* An entry of its auxiliary vector, or 0. */
uint64_t enx_task_auxiliary(pid_t pid, uint64_t type);
/* Its open descriptors, as paths under /proc. */
char **enx_task_descriptors(pid_t pid);
/* The files that it has mapped as code, by the paths that they had. */
char **enx_task_files(pid_t pid);
/* Of pid_t: every process in a cgroup and those below it. */
GArray *enx_task_list(const char *cgroup);

#endif
