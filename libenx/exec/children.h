/* SPDX-License-Identifier: MIT */
/*
 * ENX_CHILDREN: which programs stay protected across exec, and the variables
 * that they need for it.
 */
#ifndef LIBENX_CHILDREN_H
#define LIBENX_CHILDREN_H

#include <enx/text.h>

void enx_children_start(const char *library, char **argv, char **environment);

typedef int enx_launcher(const void *context, char *const *environment);

/*
 * Calls `run` with the environment that the program at `path` is to have.
 * `in_place` is for exec, as opposed to spawn. `path` is NULL if unknown.
 */
int enx_children_run(const char *path, bool in_place, char *const *environment,
		     enx_launcher *run, const void *context);

/*
 * The same for a command that a shell runs in the process's own environment.
 * The size is 0 if it needs nothing.
 */
size_t enx_children_command_size(const char *command);
void enx_children_command(struct enx_text *text, const char *command);

#endif
