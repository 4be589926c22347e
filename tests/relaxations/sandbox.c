// SPDX-License-Identifier: MIT
/* A preload that gives the program a filter, or with $PRETEND only says so. */
#include <stdlib.h>

#include "filter.h"

static __attribute__((constructor)) void start(void)
{
	if (getenv("PRETEND"))
		find_hints()->sandboxed = 1;
	else
		install_filter();
}
