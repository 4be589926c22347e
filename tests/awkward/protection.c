// SPDX-License-Identifier: MIT
#include <dlfcn.h>

#include <enx/status.h>

#include "probe.h"

static const struct enx_status *status;

static __attribute__((constructor)) void find_status(void)
{
	status = dlsym(RTLD_DEFAULT, "enx_status");
	dlerror();
}

void print_protection(void)
{
	char line[128] = "unprotected\n";

	if (status)
		snprintf(
			line, sizeof(line),
			"active=%u enrolled=%u checks=%u audit=%u jit=%u mapless=%d\n",
			status->active, status->enrolled, status->checks,
			status->audit, status->jit,
			status->mapless || status->hints->mapless);
	CHECK(write(STDOUT_FILENO, line, strlen(line)) > 0);
}
