// SPDX-License-Identifier: MIT
#include "launch.h"

#include <string.h>
#include <unistd.h>

#include "tools/enx/base/options.h"
#include "tools/enx/base/places.h"
#include "tools/enx/base/program.h"

static char *find_program(const char *name)
{
	char *path = strchr(name, '/') ? g_strdup(name) :
					 g_find_program_in_path(name);

	if (!path || access(path, F_OK))
		enx_quit(ENX_EXIT_NOT_FOUND, name,
			 "no such command; check the name and PATH");
	return path;
}

static void insist_on_protection(const char *path)
{
	const char *fault = enx_place_library_fault();

	if (fault)
		enx_quit(ENX_EXIT_CANNOT_RUN, enx_place_library(), "%s", fault);
	if (getuid() != geteuid() || getgid() != getegid())
		fault = "the real and effective IDs differ, so the loader would drop the library; make them equal";
	else
		fault = enx_program_obstacle(path);
	if (fault)
		enx_quit(ENX_EXIT_CANNOT_RUN, path, "cannot protect it: %s",
			 fault);
}

/* gcc's AddressSanitizer otherwise refuses to start after any preload. */
static void allow_address_sanitizer(void)
{
	const char *others = g_getenv("ASAN_OPTIONS");
	g_autofree char *options = g_strconcat(
		"verify_asan_link_order=0", others ? ":" : NULL, others, NULL);

	setenv("ASAN_OPTIONS", options, true);
}

char *enx_launch_prepare(const char *name)
{
	g_autofree char *preload = enx_place_preload(g_getenv("LD_PRELOAD"));
	char *path = find_program(name);

	insist_on_protection(path);
	setenv("LD_PRELOAD", preload, true);
	allow_address_sanitizer();
	setenv("ENX_CHILDREN", "inherit", false);
	return path;
}
