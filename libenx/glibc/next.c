// SPDX-License-Identifier: MIT
#include "next.h"

#include <dlfcn.h>

#include "early.h"
#include "libenx/base/read-only.h"

static struct {
	void *(*dlsym)(void *handle, const char *name);
	void *(*dlvsym)(void *handle, const char *name, const char *version);
} glibc ENX_FIXED;

const struct link_map *enx_next_own_object(void)
{
	return enx_early_own_object(_r_debug.r_map);
}

/* Both are wrapped, so dlvsym has to be found by reading symbol tables. */
static void find_lookups(void)
{
	if (glibc.dlsym)
		return;
	glibc.dlvsym = enx_early_after(enx_next_own_object(), "dlvsym");
	glibc.dlsym = glibc.dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
}

void *enx_next_definition(const char *name, const char *version)
{
	if (enx_early())
		return enx_early_next(name);
	find_lookups();
	if (version && *version)
		return glibc.dlvsym(RTLD_NEXT, name, version);
	return glibc.dlsym(RTLD_NEXT, name);
}

void *enx_next_dlsym(void *handle, const char *name)
{
	return glibc.dlsym(handle, name);
}
