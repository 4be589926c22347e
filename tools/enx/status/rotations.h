/* SPDX-License-Identifier: MIT */
/* How often the log files that a process has open have been rotated. */
#ifndef TOOL_ROTATIONS_H
#define TOOL_ROTATIONS_H

#include <glib.h>
#include <stdint.h>
#include <sys/types.h>

/* Adds to a set of paths the regular files that it has open to append to. */
void enx_rotations_find_logs(pid_t pid, GHashTable *logs);
/* By the older copies beside it, such as NAME.1 and NAME-20261230.gz. */
int enx_rotations_count(const char *log, uint64_t since);

#endif
