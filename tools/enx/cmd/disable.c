// SPDX-License-Identifier: MIT
#include <string.h>

#include "tools/enx/change/each.h"

static const char usage[] =
	"Usage: enx disable [--now] [--dry-run] [--json] {UNIT... | --all}\n"
	"\n"
	"Removes a service's drop-in. Its settings stay, for the next enx enable.\n"
	"\n"
	"  --all      every enabled unit\n"
	"  --now      restart it, if it runs protected\n"
	"  --dry-run  change nothing\n"
	"\n"
	"Exit status: 0 if done, 1 if not, 2 for a mistake.\n";

/* `all` is set if any template is on its way out too. */
static int disable(struct enx_change change, const char *unit, const void *all)
{
	g_autofree char *template = NULL;

	enx_change_begin(&change, unit);
	template = enx_unit_template(change.unit->name);
	if (template && enx_unit_is_enabled(template) &&
	    !(all && change.dry_run))
		enx_quit(EXIT_FAILURE, change.unit->name,
			 "its template protects it; disable %s first",
			 template);
	return enx_change_apply(&change);
}

int enx_disable_command(int argc, char **argv)
{
	struct enx_change change = { 0 };
	gboolean all = false;
	const GOptionEntry options[] = { ENX_FLAG("all", &all),
					 ENX_CHANGE_OPTIONS(change),
					 { 0 } };
	char **operands = enx_options_parse(
		argc, argv,
		&(struct enx_syntax){ usage, options, 0, INT_MAX, "", false });

	if (!all == !*operands)
		enx_quit(EXIT_USAGE, "disable",
			 "name a unit, or give --all; try --help");
	if (!all)
		return enx_change_each(change, operands, disable, NULL);
	operands = enx_unit_list_enabled();
	enx_unit_sort(operands);
	return enx_change_all(change, operands, disable, &all);
}
