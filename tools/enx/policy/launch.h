/* SPDX-License-Identifier: MIT */
/* Gets a command ready to run under protection. */
#ifndef TOOL_LAUNCH_H
#define TOOL_LAUNCH_H

/* As in a shell. */
#define ENX_EXIT_CANNOT_RUN 126
#define ENX_EXIT_NOT_FOUND 127

/* Sets the environment, and gives the program's path. Or ends the process. */
char *enx_launch_prepare(const char *name);

#endif
