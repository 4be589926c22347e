/* SPDX-License-Identifier: MIT */
/* One run of learning: the file that the processes write, and its harvest. */
#ifndef TOOL_LESSON_H
#define TOOL_LESSON_H

#include <stdbool.h>

#include <enx/learning.h>

struct enx_lesson {
	unsigned int
		flows; /* how many programs' orders of calls it has room for */
	char *directory, *path;
	const struct enx_learning *learning;
};

/* In a new directory below `parent`. Ends the process if it fails. */
void enx_lesson_begin(struct enx_lesson *lesson, const char *parent);
/* Removes the files, and adds to the profile. False after a complaint. */
bool enx_lesson_end(struct enx_lesson *lesson, const char *profile);

#endif
