/* SPDX-License-Identifier: MIT */
/* Runs systemctl. */
#ifndef TOOL_SYSTEMCTL_H
#define TOOL_SYSTEMCTL_H

#include <stdbool.h>

bool enx_systemd_runs(void);
/* `argv` begins with its name. NULL, or the first line of its complaint. */
char *enx_systemctl(const char **argv, char **output);

#endif
