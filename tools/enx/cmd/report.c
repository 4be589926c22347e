// SPDX-License-Identifier: MIT
#include <gnu/libc-version.h>
#include <sys/utsname.h>

#include <enx/version.h>

#include "commands.h"
#include "tools/enx/base/times.h"
#include "tools/enx/doctor/diagnosis.h"
#include "tools/enx/settings/config-file.h"
#include "tools/enx/status/advice.h"
#include "tools/enx/status/evidence.h"
#include "tools/enx/status/record.h"
#include "tools/enx/systemd/unit.h"

#define DEFAULT_HOURS 24

static const char usage[] =
	"Usage: enx report [OPTION...] UNIT\n"
	"\n"
	"Says whether it is safe to enforce, by what the service has met since its mode\n"
	"was set. The verdict is safe; unsafe, if a violation would kill; or unproven.\n"
	"\n"
	"  --since TIME   go back only to an age (90m, 7d), a date, or a date and time\n"
	"  --min-hours N  how long it must have run, by default 24\n"
	"  --bundle FILE  also write a JSON file for a bug report; it holds nothing from\n"
	"                 a process's memory or environment\n"
	"  --json         report as JSON\n"
	"\n"
	"Exit status: 0 if it is safe, 1 if not, 2 if there is no answer.\n";

static void put_machine(json_object *bundle)
{
	g_autofree char *system = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
	json_object *findings;
	struct utsname kernel;

	uname(&kernel);
	enx_put_text(bundle, "enx", ENX_VERSION);
	enx_put_text(bundle, "system", system);
	enx_put_text(bundle, "kernel", kernel.release);
	enx_put_text(bundle, "glibc", gnu_get_libc_version());
	findings = enx_put_list(bundle, "doctor");
	enx_diagnose_kernel(findings, kernel.release, true);
	enx_diagnose_system(findings);
}

/* Rendered anew, as the operator's comments are not ours to pass on. */
static void put_unit(json_object *bundle, const char *unit)
{
	g_autoptr(GArray) services = enx_systemd_services(unit);
	json_object *status = enx_put_record(bundle, "status"), *list;
	g_autofree char *settings = NULL;
	struct enx_health health;
	struct enx_config config;

	if (!services || !enx_config_of(unit, &config))
		exit(EXIT_USAGE);
	settings = enx_config_render(&config);
	enx_put_text(bundle, "settings", settings);
	enx_record_module(status);
	list = enx_put_list(status, "units");
	enx_for_each_service(service, services)
		if (enx_health_take(service, 0, &health))
			enx_record_service(enx_add_record(list), &health);
}

static void write_bundle(const char *path, const char *unit, uint64_t since,
			 json_object *report)
{
	json_object *bundle = json_object_new_object(), *list;
	g_autoptr(GError) error = NULL;
	struct enx_history history;

	put_machine(bundle);
	put_unit(bundle, unit);
	json_object_object_add(bundle, "report", json_object_get(report));
	list = enx_put_list(bundle, "violations");
	enx_journal_read((struct enx_query){ .unit = unit, .since = since },
			 &history);
	for (guint i = 0; i < history.violations->len; i++) {
		json_object *entry = enx_add_record(list);

		g_free(enx_advice_describe(entry,
					   history.violations->pdata[i]));
		/* It comes from the process's memory. */
		json_object_object_del(entry, "value");
	}
	if (!g_file_set_contents_full(
		    path,
		    json_object_to_json_string_ext(
			    bundle, JSON_C_TO_STRING_PRETTY |
					    JSON_C_TO_STRING_NOSLASHESCAPE),
		    -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, &error))
		enx_quit(EXIT_USAGE, path, "%s", error->message);
}

int enx_report_command(int argc, char **argv)
{
	char *start = NULL, *least = NULL, *bundle = NULL;
	gboolean json = false;
	const GOptionEntry options[] = {
		ENX_VALUE("since", &start),
		ENX_VALUE("min-hours", &least),
		ENX_VALUE("bundle", &bundle),
		ENX_FLAG("json", &json),
		{ 0 },
	};
	const struct enx_unit *unit = enx_unit_open(*enx_options_parse(
		argc, argv,
		&(struct enx_syntax){ usage, options, 1, 1, "name one unit",
				      false }));
	uint64_t since = start ? enx_time_parse("--since", start) : 0;
	g_autofree char *owner = unit ? enx_unit_enabled_as(unit->name) : NULL;
	json_object *report = json_object_new_object();
	guint64 hours = DEFAULT_HOURS;
	int safe;

	if (!unit)
		return EXIT_USAGE;
	if (least &&
	    !g_ascii_string_to_unsigned(least, 10, 0, 100000, &hours, NULL))
		enx_quit(EXIT_USAGE, "--min-hours",
			 "expected a whole number from 0 to 100000");
	if (bundle && g_file_test(bundle, G_FILE_TEST_EXISTS))
		enx_quit(EXIT_USAGE, bundle,
			 "it exists already; name a new file");
	if (!owner)
		enx_quit(
			EXIT_USAGE, unit->name,
			"it is not enabled; run enx enable --audit --now first");
	if (!enx_systemd_runs())
		enx_quit(EXIT_USAGE, unit->name, "systemd is not running");
	safe = enx_evidence_weigh(report, unit->name, since, hours);
	if (safe < 0)
		return EXIT_USAGE;
	if (bundle)
		write_bundle(bundle, unit->name, since, report);
	enx_print(report, json);
	return !safe;
}
