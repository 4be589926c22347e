// SPDX-License-Identifier: MIT
/*
 * A library that makes wrapped calls as early as one can: from an IFUNC's
 * resolver while it is relocated, and from a constructor that asks to be first.
 */
#include <fcntl.h>

#include "../probe.h"

static int seven(void)
{
	return 7;
}

static int (*resolve(void))(void)
{
	return close(open("/", O_RDONLY)) ? NULL : seven;
}

static int chosen(void) __attribute__((ifunc("resolve")));

static __attribute__((constructor)) void construct(void)
{
	probe();
	CHECK(chosen() == 7);
}
