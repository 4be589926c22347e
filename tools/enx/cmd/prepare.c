// SPDX-License-Identifier: MIT
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include <enx/store.h>

#include "tools/common/store.h"
#include "commands.h"
#include "tools/enx/policy/linked.h"
#include "tools/enx/base/maps.h"
#include "tools/enx/settings/needs.h"
#include "tools/enx/base/output.h"

static const char usage[] =
	"Usage: enx prepare [--store DIR] [--quiet] [--json] [UNIT | PATH]...\n"
	"       enx prepare [--store DIR] [--quiet] [--json] --root DIR\n"
	"\n"
	"Builds the maps of units, by default the enabled ones, or of programs,\n"
	"libraries and directories. A PATH has a slash in it.\n"
	"\n"
	"  --root DIR   take every program and library in a container's root, and\n"
	"               keep their maps in its " ENX_STORE_SYSTEM "\n"
	"  --store DIR  keep the maps there instead\n"
	"  --quiet      print only errors\n"
	"\n"
	"Exit status: 0 if every file has its map, 1 if not, 2 for a mistake.\n";

/* A link in an image would lead to this machine's own directories. */
static char *store_within(const char *root)
{
	char *store = g_build_filename(root, ENX_STORE_SYSTEM, NULL);

	for (char *part = g_strdup(store); strlen(part) > strlen(root);
	     *strrchr(part, '/') = '\0')
		if (g_file_test(part, G_FILE_TEST_IS_SYMLINK))
			enx_quit(
				EXIT_USAGE, part,
				"it is a symbolic link; name a directory with --store");
	return store;
}

static char *add_root(struct enx_needs *needs, const char *given, char *store)
{
	g_autofree char *root = realpath(given, NULL);

	if (!root || !g_file_test(root, G_FILE_TEST_IS_DIR))
		enx_quit(EXIT_USAGE, given,
			 "%s; name the directory of a container's root",
			 strerror(root ? ENOTDIR : errno));
	store = store ?: store_within(root);
	enx_needs_add_tree(needs, root);
	return store;
}

/* Services read the system's store alone. */
static char *add_operands(struct enx_needs *needs, char **operands, char *store)
{
	bool units = !*operands;

	for (char **operand = operands; *operand; operand++) {
		units |= !strchr(*operand, '/');
		if (!strchr(*operand, '/') && !enx_unit_open(*operand))
			exit(EXIT_USAGE);
	}
	if (units && !store && geteuid())
		enx_quit(
			EXIT_USAGE, "prepare",
			"only root may build the maps of services; use sudo, or name a path");
	store = store	      ?:
			units ? g_strdup(ENX_STORE_SYSTEM) :
				enx_store_default();
	if (!store)
		enx_quit(EXIT_USAGE, "no store",
			 "set HOME or ENX_STORE, or use --store");
	for (char **operand = *operands ? operands : enx_unit_list_enabled();
	     *operand; operand++) {
		if (strchr(*operand, '/'))
			enx_needs_add_path(needs, *operand);
		else
			enx_needs_add_named(needs, *operand, !geteuid());
	}
	return store;
}

int enx_prepare_command(int argc, char **argv)
{
	gboolean quiet = false, json = false;
	char *root = NULL, *store = NULL;
	const GOptionEntry options[] = {
		ENX_VALUE("root", &root),
		ENX_VALUE("store", &store),
		ENX_FLAG("quiet", &quiet),
		ENX_FLAG("json", &json),
		{ 0 },
	};
	char **operands = enx_options_parse(
		argc, argv,
		&(struct enx_syntax){ usage, options, 0, INT_MAX, "", false });
	json_object *report = json_object_new_object();
	struct enx_harvest harvest;
	struct enx_needs needs;

	if (root && *operands)
		enx_quit(EXIT_USAGE, "prepare",
			 "--root takes the whole tree; name nothing else");
	enx_needs_init(&needs);
	store = root ? add_root(&needs, root, store) :
		       add_operands(&needs, operands, store);
	if (needs.files->len)
		enx_needs_add_common(&needs);
	harvest = enx_maps_prepare(store, needs.files, quiet);
	if (!harvest.failed && !needs.failed)
		enx_linked_prepare(store, needs.programs);

	enx_put_text(report, "store", store);
	enx_put_number(report, "files", needs.files->len);
	enx_put_number(report, "analysed", harvest.analysed);
	enx_put_number(report, "failed", harvest.failed);
	if (json || !quiet)
		enx_print(report, json);
	return harvest.failed || needs.failed;
}
