// SPDX-License-Identifier: MIT
#include <string.h>

#include "tools/enx/change/change.h"

static const char usage[] =
	"Usage: enx disable [--now] [--dry-run] [--json] UNIT\n"
	"\n"
	"Removes a service's drop-in. Its settings stay, for the next enx enable.\n"
	"\n"
	"  --now      restart it, if it runs protected\n"
	"  --dry-run  change nothing\n"
	"\n"
	"Exit status: 0 if done, 1 if not, 2 for a mistake.\n";

int enx_disable_command(int argc, char **argv)
{
	struct enx_change change = { 0 };
	const GOptionEntry options[] = { ENX_CHANGE_OPTIONS(change), { 0 } };
	char **operands = enx_options_parse(
		argc, argv,
		&(struct enx_syntax){ usage, options, 1, 1, "name one unit",
				      false });
	g_autofree char *template = NULL;

	enx_change_begin(&change, *operands);
	template = enx_unit_template(change.unit->name);
	if (template && enx_unit_is_enabled(template))
		enx_quit(EXIT_FAILURE, change.unit->name,
			 "its template protects it; disable %s first",
			 template);
	return enx_change_apply(&change);
}
