// SPDX-License-Identifier: MIT
/* Another library whose constructor asks to run first. */
#include "../probe.h"

static __attribute__((constructor)) void construct(void)
{
	probe();
}
