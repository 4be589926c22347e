// SPDX-License-Identifier: MIT
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "module.h"
#include "places.h"
#include "program.h"
#include "variables.h"

/* As in a shell. */
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

static const char usage[] =
	"Usage: enx run [--audit] [--jit] [--require-kernel] [--] COMMAND [ARGUMENT...]\n"
	"\n"
	"Runs a command under protection, or not at all.\n"
	"\n"
	"  --audit           report violations, and carry on\n"
	"  --jit             the program generates code or switches stacks itself\n"
	"  --require-kernel  refuse to start without the module\n"
	"\n"
	"Exit status: the command's; 126 if it cannot be protected, 127 if it cannot start.\n";

static char *find_program(const char *name)
{
	char *path = strchr(name, '/') ? g_strdup(name) :
					 g_find_program_in_path(name);

	if (!path || access(path, F_OK))
		enx_quit(EXIT_NOT_FOUND, name,
			 "no such command; check the name and PATH");
	return path;
}

static void insist_on_protection(const char *path)
{
	const char *fault = enx_place_library_fault();

	if (fault)
		enx_quit(EXIT_CANNOT_RUN, enx_place_library(), "%s", fault);
	if (getuid() != geteuid() || getgid() != getegid())
		fault = "the real and effective IDs differ, so the loader would drop the library; make them equal";
	else
		fault = enx_program_obstacle(path);
	if (fault)
		enx_quit(EXIT_CANNOT_RUN, path, "cannot protect it: %s", fault);
}

/* Where the library is about to refuse, its one line says all. */
static void warn_if_reduced(const char *path)
{
	g_autofree char *fault = NULL;
	struct enx_config config;

	enx_config_init(&config);
	fault = enx_variables_read(environ, &config);
	if (!fault && !config.require_kernel && !enx_module_is_loaded())
		enx_complain(
			path,
			"protection is reduced, as the module is not loaded; see enx doctor");
}

int enx_run_command(int argc, char **argv)
{
	gboolean audit = false, jit = false, require_kernel = false;
	const GOptionEntry options[] = {
		ENX_FLAG("audit", &audit),
		ENX_FLAG("jit", &jit),
		ENX_FLAG("require-kernel", &require_kernel),
		{ 0 },
	};
	char **command = enx_options_parse(
		argc, argv,
		&(struct enx_syntax){ usage, options, 1, INT_MAX,
				      "name a command", true });
	g_autofree char *path = find_program(*command);
	g_autofree char *preload = enx_place_preload(g_getenv("LD_PRELOAD"));

	insist_on_protection(path);
	setenv("LD_PRELOAD", preload, true);
	setenv("ENX_CHILDREN", "inherit", false);
	if (audit)
		setenv("ENX_MODE", "audit", true);
	if (jit)
		setenv("ENX_JIT", "1", true);
	if (require_kernel)
		setenv("ENX_REQUIRE", "kernel", true);
	warn_if_reduced(path);
	execv(path, command);
	enx_complain(path, "%s", strerror(errno));
	return EXIT_CANNOT_RUN;
}
