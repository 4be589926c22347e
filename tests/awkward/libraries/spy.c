// SPDX-License-Identifier: MIT
/* Another preload. It passes fchmod on, and says at exit how often it did. */
#include <dlfcn.h>

#include "../probe.h"

static int calls;

int fchmod(int fd, mode_t mode)
{
	__typeof__(fchmod) *next = dlsym(RTLD_NEXT, "fchmod");
	int result;

	CHECK(mknodat(-1, "none", 0, 0));
	result = next(fd, mode);
	calls++;
	return result;
}

static __attribute__((destructor)) void tell(void)
{
	fprintf(stderr, "the spy saw %d calls\n", calls);
}
