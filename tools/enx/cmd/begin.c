// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "commands.h"
#include "tools/enx/base/output.h"
#include "tools/enx/settings/config-file.h"
#include "tools/enx/settings/fallback.h"

static const char usage[] =
	"Usage: enx begin [--json] UNIT\n"
	"\n"
	"For a unit's ExecCondition=, where after-change = audit puts it. If a program or\n"
	"library of the service has changed since its last start, this run only audits.\n"
	"\n"
	"Exit status: 0, or 2 for a mistake.\n";

int enx_begin_command(int argc, char **argv)
{
	gboolean json = false;
	const GOptionEntry options[] = { ENX_FLAG("json", &json), { 0 } };
	const struct enx_unit *unit = enx_unit_open(*enx_options_parse(
		argc, argv,
		&(struct enx_syntax){ usage, options, 1, 1, "name one unit",
				      false }));
	json_object *report = json_object_new_object();
	g_autofree char *changed = NULL;
	struct enx_config config;

	if (!unit)
		return EXIT_USAGE;
	if (geteuid())
		enx_quit(EXIT_USAGE, "begin",
			 "this is for systemd to run, as root");
	if (!enx_config_of(unit->name, &config))
		enx_config_init(&config);
	changed = enx_fallback_begin(unit, &config);
	if (changed)
		enx_complain(
			unit->name,
			"%s has changed, so this run only audits; the next one enforces again",
			changed);
	enx_put_text(report, "unit", unit->name);
	enx_put_flag(report, "after_change", changed);
	enx_put_text(report, "changed", changed);
	if (json)
		enx_print(report, true);
	return EXIT_SUCCESS;
}
