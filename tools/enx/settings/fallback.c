// SPDX-License-Identifier: MIT
#include "fallback.h"

#include <string.h>
#include <unistd.h>

#include "needs.h"
#include "tools/enx/base/files.h"
#include "tools/enx/base/places.h"

/* The drop-in names it as an EnvironmentFile=. */
static char *variables_path(const char *service)
{
	return enx_unit_path(ENX_RUN_DIRECTORY, service, ".env");
}

/* Each of a template's instances has a first run, and so a record. */
static char *stamps_path(const char *service)
{
	return enx_unit_path(ENX_STATE_DIRECTORY, service, ".stamps");
}

static void record_files(const struct enx_unit *unit,
			 const struct enx_config *config)
{
	g_autofree char *path = stamps_path(unit->name),
			*old = enx_file_read("%s", path);
	g_autoptr(GString) text = g_string_new(NULL);
	struct enx_needs needs;

	enx_needs_init(&needs);
	enx_needs_add_unit(&needs, unit, config, false);
	for (guint i = 0; i < needs.files->len; i++) {
		g_autofree char *stamp =
			strcmp(needs.files->pdata[i], enx_place_self()) != 0 ?
				enx_config_stamp(needs.files->pdata[i]) :
				NULL;

		if (stamp)
			g_string_append_printf(text, "%s\n", stamp);
	}
	if (g_strcmp0(old, text->str))
		enx_file_replace(path, text->str);
}

char *enx_fallback_begin(const struct enx_unit *unit,
			 const struct enx_config *config)
{
	g_autofree char *variables = variables_path(unit->name),
			*path = stamps_path(unit->name);
	g_auto(GStrv) stamps = enx_file_lines("%s", path);
	char *changed = NULL;

	/* First, so that a failure leaves it enforcing. */
	enx_fallback_end(unit->name);
	if (!config->audit_after_change)
		return NULL;
	for (char **stamp = stamps; *stamp && !changed && !config->audit;
	     stamp++)
		changed = enx_config_changed_file(*stamp);
	record_files(unit, config);
	return changed && enx_file_replace(variables, "ENX_MODE=audit\n") ?
		       changed :
		       NULL;
}

void enx_fallback_arm(const char *service, const struct enx_config *config)
{
	g_autofree char *path = stamps_path(service);
	const struct enx_unit *unit;

	if (!config || !config->audit_after_change)
		enx_file_replace(path, NULL);
	else if (access(path, F_OK) && (unit = enx_unit_find(service)))
		record_files(unit, config);
}

bool enx_fallback_is_on(const char *service)
{
	g_autofree char *path = variables_path(service);

	return !access(path, F_OK);
}

bool enx_fallback_end(const char *service)
{
	g_autofree char *path = variables_path(service);

	return !unlink(path);
}
