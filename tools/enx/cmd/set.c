// SPDX-License-Identifier: MIT
#include "tools/enx/change/change.h"
#include "tools/enx/change/vet.h"

static const char usage[] =
	"Usage: enx set [--now] [--dry-run] [--json] UNIT KEY=VALUE...\n"
	"\n"
	"Changes settings of an enabled service, and keeps the rest, the mode too.\n"
	"enx(8) lists the keys. A list's value takes the place of the old list.\n"
	"\n"
	"  --now      restart it and verify it, or put everything back\n"
	"  --dry-run  change nothing\n"
	"\n"
	"Exit status: 0 if done, 1 if not, 2 for a mistake.\n";

int enx_set_command(int argc, char **argv)
{
	struct enx_change change = { 0 };
	const GOptionEntry options[] = { ENX_CHANGE_OPTIONS(change), { 0 } };
	char **operands = enx_options_parse(
		argc, argv,
		&(struct enx_syntax){ usage, options, 2, INT_MAX,
				      "name a unit, and give KEY=VALUE",
				      false });
	g_autofree char *owner = NULL;
	struct enx_config config;

	enx_change_begin(&change, *operands);
	owner = enx_unit_enabled_as(change.unit->name);
	if (!owner)
		enx_quit(EXIT_FAILURE, change.unit->name,
			 "it is not enabled; run enx enable --audit first");
	if (enx_change_read(&change, &config))
		enx_quit(
			EXIT_FAILURE, change.settings_path,
			"you have written or edited it, so enx leaves it alone; change it there, and run enx apply");
	/* An instance starts from its template's settings. */
	if (!change.old_settings && !enx_config_of(owner, &config))
		return EXIT_FAILURE;
	while (*++operands) {
		const char *fault = enx_config_replace(&config, *operands);

		if (fault)
			enx_quit(EXIT_USAGE, *operands, "%s", fault);
	}
	enx_change_vet(change.unit, &config);
	change.new_settings = enx_config_render(&config);
	return enx_change_apply(&change);
}
