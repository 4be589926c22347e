// SPDX-License-Identifier: MIT
#include <string.h>
#include <unistd.h>

#include "tools/enx/base/files.h"
#include "tools/enx/base/places.h"
#include "tools/enx/change/each.h"
#include "tools/enx/change/vet.h"
#include "tools/enx/settings/stored.h"

static const char usage[] =
	"Usage: enx apply [--now] [--dry-run] [--json]\n"
	"\n"
	"Makes the machine match " ENX_SETTINGS_DIRECTORY
	". Each unit that has a NAME.ini there is\n"
	"enabled with those settings, unless NAME.off lies beside it. Any other loses\n"
	"the drop-in that enx wrote for it.\n"
	"\n"
	"  --now      restart and verify what needs it; a unit that fails is put back\n"
	"  --dry-run  change nothing\n"
	"\n"
	"Exit status: 0 if all is done, 1 if not, 2 for a mistake.\n";

static int apply(struct enx_change change, const char *unit, const void *unused)
{
	g_autofree char *settings = enx_unit_settings_path(unit);
	g_autofree char *off = enx_stored_off_path(unit);
	struct enx_config config;

	(void)unused;
	enx_change_begin(&change, unit);
	change.keeps_stopped = true;
	if (access(off, F_OK) && !access(settings, F_OK)) {
		enx_change_read(&change, &config);
		enx_change_vet(change.unit, &config);
	}
	return enx_change_apply(&change);
}

static void add_once(GPtrArray *names, const char *name)
{
	if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
		g_ptr_array_add(names, g_strdup(name));
}

/* A unit with a misnamed file is in doubt, and keeps its drop-in. */
static bool add_stored(GPtrArray *names, GPtrArray *in_doubt)
{
	g_auto(GStrv) paths = enx_stored_list();
	bool sound = true;

	for (char **path = paths; *path; path++) {
		const struct enx_unit *unit = enx_stored_unit(*path);
		g_autofree char *fault = enx_stored_fault(*path, unit);

		if (fault)
			enx_complain(*path, "%s", fault);
		if (unit)
			add_once(fault ? in_doubt : names, unit->name);
		sound &= !fault;
	}
	return sound;
}

/* A drop-in that the operator has put there is not enx's to remove. */
static void add_enabled(GPtrArray *names, GPtrArray *in_doubt)
{
	g_auto(GStrv) enabled = enx_unit_list_enabled();

	for (char **name = enabled; *name; name++) {
		g_autofree char *path = enx_unit_drop_in_path(*name);
		g_autofree char *text = enx_file_read("%s", path);

		if (text && enx_file_is_unedited(text) &&
		    !g_ptr_array_find_with_equal_func(in_doubt, *name,
						      g_str_equal, NULL))
			add_once(names, *name);
	}
}

int enx_apply_command(int argc, char **argv)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) in_doubt = g_ptr_array_new_with_free_func(g_free);
	struct enx_change change = { 0 };
	const GOptionEntry options[] = { ENX_CHANGE_OPTIONS(change), { 0 } };
	bool sound;

	enx_options_parse(argc, argv,
			  &(struct enx_syntax){ usage, options, 0, 0,
						"it takes no operand", false });
	if (!change.dry_run && geteuid())
		enx_quit(
			EXIT_USAGE, "apply",
			"only root may change a service; use sudo, or --dry-run");
	sound = add_stored(names, in_doubt);
	add_enabled(names, in_doubt);
	g_ptr_array_add(names, NULL);
	enx_unit_sort((char **)names->pdata);
	return enx_change_all(change, (char **)names->pdata, apply, NULL) ?:
		       !sound;
}
