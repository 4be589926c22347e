/* SPDX-License-Identifier: MIT */
/* One run of learning: the file that the processes write, and its harvest. */
#ifndef TOOL_LEARNING_RUN_H
#define TOOL_LEARNING_RUN_H

#include <stdbool.h>

#include <enx/learning.h>

struct enx_learning_run {
	unsigned int
		flows; /* how many programs' orders of calls it has room for */
	char *directory, *path;
	const struct enx_learning *learning;
};

/* In a new directory below `parent`. Ends the process if it fails. */
void enx_learning_run_begin(struct enx_learning_run *run, const char *parent);
/* Removes the files, and adds to the profile. False after a complaint. */
bool enx_learning_run_end(struct enx_learning_run *run, const char *profile);

#endif
