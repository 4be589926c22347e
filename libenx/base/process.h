/* SPDX-License-Identifier: MIT */
/* What the process was when it started. */
#ifndef LIBENX_PROCESS_H
#define LIBENX_PROCESS_H

#include <linux/limits.h>

#include "sys.h"

struct enx_process {
	uint32_t user; /* whose maps are trusted, besides root's */
	struct enx_inode errors, root; /* standard error, and the directory / */
	const char *started_as; /* argv[0], for start-up alone */
	char program[PATH_MAX];
};

void enx_process_start(char **argv);
const struct enx_process *enx_process(void);

#endif
