/* SPDX-License-Identifier: MIT */
/* ENX_CHILDREN: which programs stay protected across exec, and with what. */
#ifndef LIBENX_FOLLOW_H
#define LIBENX_FOLLOW_H

#include <linux/limits.h>

#include "text.h"

#define ENX_FOLLOW_VARIABLES 13

struct enx_follow {
	int pid; /* of the process that the program was started in */
	bool script;
	char library[PATH_MAX], path[PATH_MAX]; /* as the program was started */
	/* Copies, as daemons overwrite their environment with a title. */
	const char *variables[ENX_FOLLOW_VARIABLES + 1];
	char text[4 * PATH_MAX];
};

void enx_follow_start(const char *library, char **argv, char **environment);

/* `in_place` is for exec, as opposed to spawn. `path` is NULL if unknown. */
bool enx_follow_applies(const char *path, bool in_place);

/* Calls `run` with `environment` and what it lacks for protection. */
int enx_follow_run(char *const *environment,
		   int (*run)(const void *context, char *const *environment),
		   const void *context);

/*
 * The same for a command that a shell runs in the process's own environment.
 * The size is 0 if it needs nothing.
 */
size_t enx_follow_command_size(const char *command);
void enx_follow_command(struct enx_text *text, const char *command);

#endif
