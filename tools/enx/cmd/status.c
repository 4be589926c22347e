// SPDX-License-Identifier: MIT
#include <string.h>

#include "commands.h"
#include "tools/enx/base/module.h"
#include "tools/enx/status/prometheus.h"
#include "tools/enx/status/record.h"
#include "tools/enx/systemd/unit.h"

static const char usage[] =
	"Usage: enx status [--json | --prometheus] [UNIT... | PID]\n"
	"\n"
	"Asks the module and the processes, by default those of each enabled unit.\n"
	"Prints state=full, reduced or unprotected. A relaxation is a place where a\n"
	"check passes because it cannot decide. Those that were used are listed and\n"
	"counted. One marked * makes a process reduced, and is given as a reason.\n"
	"\n"
#define MARK_PROCESS "* "
#define MARK_NARROW "  "
#define RELAXATION(name, word, scope, check, cause, ...) \
	MARK_##scope word ": " cause "\n"
#include <enx/relaxations.def>
	"\n"
	"Exit status: 0 if full, 1 if not, 2 if there is no answer. A stopped unit\n"
	"counts only if it is named.\n";

static int report_process(const char *target, json_object *record)
{
	struct enx_member process = { 0 };
	const char *error = "not a process ID";
	guint64 pid;

	if (g_ascii_string_to_unsigned(target, 10, 1, INT_MAX, &pid, NULL))
		error = enx_process_ask(pid, &process.protection);
	if (!error && !enx_task_read(pid, &process.task))
		error = "No such process";
	if (error)
		enx_quit(EXIT_USAGE, target, "%s", error);
	enx_record_process(record, &process);
	return enx_process_state(&process.protection) != ENX_FULL;
}

/* An instance that is enabled by itself is listed by itself. */
static int report_unit(const char *name, bool named, json_object *units)
{
	g_autoptr(GArray) services = enx_systemd_services(name);
	int status = 0;

	if (!services)
		exit(EXIT_USAGE);
	if (!services->len)
		g_array_append_vals(
			services,
			&(struct enx_service){ .name = g_strdup(name) }, 1);
	enx_for_each_service(service, services) {
		struct enx_survey survey;

		if (!named && strcmp(service->name, name) != 0 &&
		    enx_unit_is_enabled(service->name))
			continue;
		if (!enx_survey_take(service, &survey))
			exit(EXIT_USAGE);
		enx_record_service(enx_add_record(units), service, &survey);
		status |= survey.state != ENX_FULL &&
			  (named || survey.state != ENX_STOPPED);
	}
	return status;
}

static int report_units(char **given, json_object *units)
{
	g_auto(GStrv) enabled = enx_unit_list_enabled();
	int status = 0;

	for (char **name = given; *name; name++) {
		const struct enx_unit *unit = enx_unit_open(*name);

		if (!unit)
			exit(EXIT_USAGE);
		*name = unit->name;
	}
	if (!enx_systemd_runs())
		enx_quit(EXIT_USAGE, *given ?: "status",
			 "systemd is not running; name a process ID");
	for (char **name = *given ? given : enabled; *name; name++)
		status |= report_unit(*name, *given, units);
	return status;
}

int enx_status_command(int argc, char **argv)
{
	gboolean json = false, prometheus = false;
	const GOptionEntry options[] = {
		ENX_FLAG("json", &json),
		ENX_FLAG("prometheus", &prometheus),
		{ 0 },
	};
	char **operands = enx_options_parse(
		argc, argv,
		&(struct enx_syntax){ usage, options, 0, INT_MAX, "", false });
	const char *target = *operands;
	json_object *report = json_object_new_object(), *units;
	bool process = target && !target[strspn(target, "0123456789")];
	int status;

	if (json && prometheus)
		enx_quit(EXIT_USAGE, "status",
			 "choose one of --json and --prometheus");
	if (process && operands[1])
		enx_quit(EXIT_USAGE, "status",
			 "name units, or one process ID; try --help");
	enx_record_module(report);
	units = enx_put_list(report, "units");
	status = process ? report_process(target, enx_add_record(units)) :
			   report_units(operands, units);
	if (prometheus)
		enx_prometheus_print(report);
	else
		enx_print(process ? json_object_array_get_idx(units, 0) :
				    report,
			  json);
	return status;
}
