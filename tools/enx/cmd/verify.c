// SPDX-License-Identifier: MIT
#include <string.h>
#include <systemd/sd-login.h>

#include "commands.h"
#include "tools/enx/base/module.h"
#include "tools/enx/status/census.h"

static const char usage[] =
	"Usage: enx verify\n"
	"\n"
	"For a unit's ExecStartPost=, where enx enable --require-kernel puts it.\n"
	"The library cannot refuse a start if the loader has skipped it. This can.\n"
	"\n"
	"Exit status: 0 if the service's daemon has enrolled with the module, else 1.\n";

/* systemd runs this in the service's cgroup, or in one below it. */
static bool find_own_service(struct enx_service *service)
{
	char *below;

	*service =
		(struct enx_service){ .main = strtol(g_getenv("MAINPID") ?: "0",
						     NULL, 10),
				      .active = true };
	if (sd_pid_get_unit(0, &service->name) < 0 ||
	    !g_str_has_suffix(service->name, ".service") ||
	    sd_pid_get_cgroup(0, &service->cgroup) < 0)
		return false;
	below = strstr(service->cgroup, ".service/");
	if (below)
		*strchr(below, '/') = '\0';
	return true;
}

int enx_verify_command(int argc, char **argv)
{
	struct enx_service service;
	struct enx_census census;

	enx_options_parse(
		argc, argv,
		&(struct enx_syntax){ usage, (GOptionEntry[]){ { 0 } }, 0, 0,
				      "it takes no argument", false });
	if (!find_own_service(&service))
		enx_quit(
			EXIT_USAGE, "verify",
			"this is for a service's ExecStartPost=; use enx status");
	if (!enx_module_is_loaded())
		enx_quit(
			EXIT_FAILURE, service.name,
			"the module is required, but not loaded; see enx doctor");
	if (!enx_census_take(&service, &census))
		return EXIT_USAGE;
	enx_for_each_member(member, &census)
		if (member->daemon && !member->protection.enrolled)
			enx_quit(
				EXIT_FAILURE, service.name,
				"%s did not enrol with the module, which is required; see enx doctor",
				member->task.name);
	return EXIT_SUCCESS;
}
