// SPDX-License-Identifier: MIT
#include "unit-files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/enx/base/files.h"
#include "tools/enx/base/places.h"
#include "tools/enx/base/systemctl.h"
#include "unit-words.h"

/* In order of precedence. */
static const char *const directories[] = {
	"/etc/systemd/system.control", "/run/systemd/system.control",
	"/run/systemd/transient",      "/run/systemd/generator.early",
	ENX_UNITS_DIRECTORY,	       "/etc/systemd/system.attached",
	"/run/systemd/system",	       "/run/systemd/system.attached",
	"/run/systemd/generator",      "/usr/local/lib/systemd/system",
	"/lib/systemd/system",	       "/usr/lib/systemd/system",
	"/run/systemd/generator.late",
};

char *enx_unit_template(const char *name)
{
	const char *at = strchr(name, '@');

	if (!at || !strcmp(at, "@.service"))
		return NULL;
	return g_strdup_printf("%.*s@.service", (int)(at - name), name);
}

char *enx_unit_file(const char *name)
{
	g_autofree char *template = enx_unit_template(name);

	for (size_t i = 0; i < G_N_ELEMENTS(directories); i++) {
		g_autofree char *path =
			g_build_filename(directories[i], name, NULL);

		if (!access(path, F_OK))
			return realpath(path, NULL);
	}
	return template ? enx_unit_file(template) : NULL;
}

/* With its template, and "a-.service" for "a-b.service". */
static void add_name(GPtrArray *names, const char *name)
{
	char *template = enx_unit_template(name);

	g_ptr_array_add(names, g_strdup(name));
	if (template)
		g_ptr_array_add(names, template);
	for (int length = (int)strcspn(name, "@"); --length > 0;)
		if (name[length] == '-')
			g_ptr_array_add(names,
					g_strdup_printf("%.*s.service",
							length + 1, name));
}

/* An alias is a link to the unit's file. That of a template takes the instance.
 */
static void add_aliases(GPtrArray *names, const char *name,
			const char *directory)
{
	g_autofree char *pattern = g_strconcat(directory, "/*.service", NULL);
	g_autofree char *file = enx_unit_file(name);
	g_auto(GStrv) paths = enx_file_glob(pattern);
	const char *instance = strchr(name, '@');

	for (char **path = paths; *path; path++) {
		const char *other = basename(*path);
		g_autofree char *real =
			g_file_test(*path, G_FILE_TEST_IS_SYMLINK) ?
				realpath(*path, NULL) :
				NULL;
		g_autofree char *alias = NULL;

		if (!real || g_strcmp0(real, file) ||
		    !instance != !g_str_has_suffix(other, "@.service"))
			continue;
		alias = g_strdup_printf("%.*s%s", (int)strcspn(other, "@"),
					other, instance ?: "");
		add_name(names, alias);
	}
}

/* Of two with one name, the first that is found counts. */
static void search_in(GTree *found, const char *directory, const char *name)
{
	g_autofree char *place = g_strdup_printf("%s/%s.d", directory, name);
	g_autoptr(GDir) list = g_dir_open(place, 0, NULL);

	for (const char *file; list && (file = g_dir_read_name(list));)
		if (*file != '.' && g_str_has_suffix(file, ".conf") &&
		    !g_tree_lookup(found, file))
			g_tree_insert(found, g_strdup(file),
				      g_build_filename(place, file, NULL));
}

static void search(GTree *found, const char *name)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);

	add_name(names, name);
	for (size_t i = 0; i < G_N_ELEMENTS(directories); i++)
		add_aliases(names, name, directories[i]);
	for (size_t i = 0; i < G_N_ELEMENTS(directories); i++)
		for (guint j = 0; j < names->len; j++)
			search_in(found, directories[i], names->pdata[j]);
	for (size_t i = 0; i < G_N_ELEMENTS(directories); i++)
		search_in(found, directories[i], "service");
}

static void ask_systemd(GTree *found, const char *name)
{
	g_autofree char *output = NULL;
	g_autofree char *fault = enx_systemctl(
		(const char *[]){ "systemctl", "show", "--value",
				  "--property=DropInPaths", "--", name, NULL },
		&output);
	g_auto(GStrv) paths = fault ? NULL : enx_unit_words(output);

	for (char **path = paths; path && *path; path++)
		if (!access(*path, F_OK))
			g_tree_insert(found, g_path_get_basename(*path),
				      g_strdup(*path));
}

char **enx_unit_drop_ins(const char *name)
{
	g_autoptr(GTree) found = g_tree_new((GCompareFunc)strcmp);
	g_autoptr(GStrvBuilder) paths = g_strv_builder_new();

	if (enx_systemd_runs() && !g_str_has_suffix(name, "@.service"))
		ask_systemd(found, name);
	search(found, name);
	for (GTreeNode *node = g_tree_node_first(found); node;
	     node = g_tree_node_next(node))
		g_strv_builder_add(paths, g_tree_node_value(node));
	return g_strv_builder_end(paths);
}
