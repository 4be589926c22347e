// SPDX-License-Identifier: MIT
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "tools/enx/status/prospects.h"

static const char usage[] =
	"Usage: enx survey [--json]\n"
	"\n"
	"Lists the running services: whether each can be protected, its state, the\n"
	"settings that it would need, and what stands in the way. It goes by what their\n"
	"processes show now, so an audit may find more.\n"
	"\n"
	"Exit status: 0, or 2 if there is no answer.\n";

static int by_name(const void *left, const void *right)
{
	const struct enx_service *a = left, *b = right;

	return strcmp(a->name, b->name);
}

int enx_survey_command(int argc, char **argv)
{
	gboolean json = false;
	const GOptionEntry options[] = { ENX_FLAG("json", &json), { 0 } };
	json_object *report = json_object_new_object();
	json_object *list = enx_put_list(report, "units");
	g_autoptr(GArray) services = NULL;

	enx_options_parse(argc, argv,
			  &(struct enx_syntax){ usage, options, 0, 0,
						"it takes no operand", false });
	if (!enx_systemd_runs())
		enx_quit(EXIT_USAGE, "survey", "systemd is not running");
	if (geteuid())
		enx_quit(
			EXIT_USAGE, "survey",
			"only root may look into other users' processes; use sudo");
	services = enx_systemd_services("*.service");
	if (!services)
		return EXIT_USAGE;
	g_array_sort(services, by_name);
	enx_for_each_service(service, services) {
		g_autoptr(GArray) pids = enx_task_list(service->cgroup);
		struct enx_health health;

		if (service->active && pids->len &&
		    enx_health_take(service, 0, &health) && health.census.first)
			enx_prospects_put(enx_add_record(list), &health);
	}
	enx_print(report, json);
	return EXIT_SUCCESS;
}
