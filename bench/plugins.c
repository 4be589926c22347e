// SPDX-License-Identifier: MIT
/*
 * Usage: plugins FILE...
 * Prints the CPU time, in nanoseconds, to load and close them all, and that of
 * a look-up that is repeated while they are loaded.
 */
#include <dlfcn.h>
#include <err.h>
#include <stdio.h>

#include "clock.h"

#define LOOKUPS 10000

static double now(void)
{
	return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

int main(int argc, char **argv)
{
	double start = now(), loaded, searched;
	void *handles[argc];

	if (argc < 2)
		errx(2, "name the plugins");
	for (int i = 1; i < argc; i++) {
		handles[i] = dlopen(argv[i], RTLD_NOW);
		if (!handles[i] || !dlsym(handles[i], "run"))
			errx(1, "%s", dlerror());
	}
	loaded = now();
	for (int i = 0; i < LOOKUPS; i++)
		if (!dlsym(handles[1 + i % (argc - 1)], "run"))
			errx(1, "%s", dlerror());
	searched = now();
	for (int i = 1; i < argc; i++)
		dlclose(handles[i]);
	printf("%.0f %.0f\n", loaded - start + now() - searched,
	       (searched - loaded) / LOOKUPS);
	return 0;
}
