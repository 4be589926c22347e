// SPDX-License-Identifier: MIT
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "tools/enx/policy/launch.h"
#include "tools/enx/base/module.h"
#include "tools/enx/settings/variables.h"

static const char usage[] =
	"Usage: enx run [OPTION...] [--] COMMAND [ARGUMENT...]\n"
	"\n"
	"Runs a command under protection, or not at all.\n"
	"\n"
	"  --audit           report violations, and carry on\n"
	"  --jit             the program generates code, and may switch stacks\n"
	"  --switch-stacks   it only switches stacks, as coroutines do\n"
	"  --require-kernel  refuse to start without the module\n"
	"  --require-full    the same, and any relaxation of a check is a violation\n"
	"  --profile FILE    hold it to what enx learn has recorded\n"
	"\n"
	"Exit status: the command's; 126 if it cannot be protected, 127 if it cannot start.\n";

/* Where the library is about to refuse, its one line says all. */
static void warn_if_reduced(const char *path)
{
	g_autofree char *fault = NULL;
	struct enx_config config;

	enx_config_init(&config);
	fault = enx_variables_read(environ, &config);
	if (!fault && !enx_config_needs_module(&config) &&
	    config.backend != ENX_BACKEND_MODULE && !enx_module_is_loaded())
		enx_complain(
			path,
			"protection is reduced, as the module is not loaded; see enx doctor");
}

static bool asks_for_full(void)
{
	struct enx_config config;

	enx_config_init(&config);
	g_free(enx_variables_read(environ, &config));
	return config.require_full;
}

int enx_run_command(int argc, char **argv)
{
	gboolean audit = false, jit = false, require_kernel = false;
	gboolean require_full = false, switches = false;
	char *profile = NULL;
	const GOptionEntry options[] = {
		ENX_FLAG("audit", &audit),
		ENX_FLAG("jit", &jit),
		ENX_FLAG("switch-stacks", &switches),
		ENX_FLAG("require-kernel", &require_kernel),
		ENX_FLAG("require-full", &require_full),
		ENX_VALUE("profile", &profile),
		{ 0 },
	};
	char **command = enx_options_parse(
		argc, argv,
		&(struct enx_syntax){ usage, options, 1, INT_MAX,
				      "name a command", true });
	g_autofree char *path = enx_launch_prepare(*command);

	if (profile)
		setenv("ENX_PROFILE", g_canonicalize_filename(profile, NULL),
		       true);
	if (audit)
		setenv("ENX_MODE", "audit", true);
	if (jit)
		setenv("ENX_JIT", "1", true);
	if (switches)
		setenv("ENX_SWITCH_STACKS", "1", true);
	/* --require-kernel takes nothing away from ENX_REQUIRE=full. */
	if (require_full || (require_kernel && !asks_for_full()))
		setenv("ENX_REQUIRE", require_full ? "full" : "kernel", true);
	warn_if_reduced(path);
	execv(path, command);
	enx_complain(path, "%s", strerror(errno));
	return ENX_EXIT_CANNOT_RUN;
}
