// SPDX-License-Identifier: MIT
#include <string.h>

#include "commands.h"
#include "tools/enx/base/module.h"
#include "tools/enx/base/times.h"
#include "tools/enx/status/prometheus.h"
#include "tools/enx/status/record.h"
#include "tools/enx/systemd/unit.h"

static const char usage[] =
	"Usage: enx status [--json | --prometheus] [--since TIME] [UNIT... | PID]\n"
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
	"A kill is recent for a day, or until the unit's drop-in changes. --since sets\n"
	"that time instead, as an age (90m, 7d), a date, or a date and time.\n"
	"\n"
	"Exit status: 0 if full or reduced only as accepted, with no recent kill; 1 if\n"
	"not; 2 if there is no answer. A stopped unit counts only if it is named.\n";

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

/* systemd forgets an instance that has ended, even by a kill. */
static void add_killed(GArray *services, const char *template)
{
	g_auto(GStrv) seen = enx_ledger_list(template);

	for (char **name = seen; *name; name++) {
		bool listed = false;

		enx_for_each_service(service, services)
			listed |= !strcmp(service->name, *name);
		if (!listed && enx_ledger_read(*name).kills)
			g_array_append_vals(services,
					    &(struct enx_service){
						    .name = g_strdup(*name) },
					    1);
	}
}

/* An instance that is enabled by itself is listed by itself. */
static int report_unit(const char *name, bool named, uint64_t since,
		       json_object *units)
{
	g_autoptr(GArray) services = enx_systemd_services(name);
	bool running = false;
	int status = 0;

	if (!services)
		exit(EXIT_USAGE);
	add_killed(services, name);
	if (!services->len)
		g_array_append_vals(
			services,
			&(struct enx_service){ .name = g_strdup(name) }, 1);
	enx_for_each_service(service, services) {
		struct enx_health health;

		if (!named && strcmp(service->name, name) != 0 &&
		    enx_unit_is_enabled(service->name))
			continue;
		if (!enx_health_take(service, since, &health))
			exit(EXIT_USAGE);
		enx_record_service(enx_add_record(units), &health);
		status |= !health.ok;
		running |= health.census.state != ENX_STOPPED;
	}
	return status || (named && !running);
}

static int report_units(char **given, uint64_t since, json_object *units)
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
		status |= report_unit(*name, *given, since, units);
	return status;
}

int enx_status_command(int argc, char **argv)
{
	gboolean json = false, prometheus = false;
	char *since = NULL;
	const GOptionEntry options[] = {
		ENX_VALUE("since", &since),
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
	uint64_t start = since ? enx_time_parse("--since", since) : 0;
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
			   report_units(operands, start, units);
	if (prometheus)
		enx_prometheus_print(report);
	else
		enx_print(process ? json_object_array_get_idx(units, 0) :
				    report,
			  json);
	return status;
}
