// SPDX-License-Identifier: MIT
/*
 * Usage: no-lookups
 * Closes a plugin, for which the library uses dlsym, and never names that
 * itself.
 */
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/stat.h>

int main(void)
{
	const char *marker = getenv("MARKER");
	void *plugin = dlopen("libm.so.6", RTLD_NOW);

	return !plugin || dlclose(plugin) || !marker || mkdir(marker, 0755);
}
