// SPDX-License-Identifier: MIT
/* A preload that changes a call's arguments and leaves no frame. */
#include <dlfcn.h>

#define O_NOCTTY 0400

int open(const char *path, int flags, int mode);

int open(const char *path, int flags, int mode)
{
	int (*next)(const char *, int, int) = dlsym(RTLD_NEXT, "open");

	return next(path, flags | O_NOCTTY, mode);
}
