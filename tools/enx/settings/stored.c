// SPDX-License-Identifier: MIT
#include "stored.h"

#include <stdlib.h>
#include <string.h>

#include "tools/enx/base/files.h"
#include "tools/enx/base/places.h"
#include "tools/enx/base/times.h"

char **enx_stored_list(void)
{
	return enx_file_glob(ENX_SETTINGS_DIRECTORY "/*.[iI][nN][iI]");
}

bool enx_stored_holds(const char *path)
{
	g_autofree char *whole = g_canonicalize_filename(path, NULL);

	return g_str_has_prefix(whole, ENX_SETTINGS_DIRECTORY "/");
}

static char *stem_of(const char *path)
{
	char *stem = g_path_get_basename(path), *dot = strrchr(stem, '.');

	if (dot)
		*dot = '\0';
	return stem;
}

struct enx_unit *enx_stored_unit(const char *path)
{
	g_autofree char *stem = stem_of(path);
	g_autofree char *lower = g_ascii_strdown(stem, -1);

	return enx_unit_find(stem) ?: enx_unit_find(lower);
}

char *enx_stored_fault(const char *path, const struct enx_unit *unit)
{
	g_autofree char *whole = g_canonicalize_filename(path, NULL);
	g_autofree char *proper =
		unit ? enx_unit_settings_path(unit->name) : NULL;

	if (!proper)
		return g_strdup(
			"enx never reads it, as it is not named after a unit");
	return strcmp(whole, proper) != 0 ?
		       g_strconcat("enx never reads it; rename it to ", proper,
				   NULL) :
		       NULL;
}

/* Another enabled unit's file is its own, and asking systemd of each is slow.
 */
char *enx_stored_find_stray(const struct enx_unit *unit)
{
	g_autofree char *proper = enx_unit_settings_path(unit->name);
	g_auto(GStrv) paths = enx_stored_list();

	for (char **path = paths; *path; path++) {
		g_autofree char *stem = stem_of(*path);
		g_autofree char *name = g_strconcat(stem, ".service", NULL);
		const struct enx_unit *meant;

		if (!strcmp(*path, proper) || (enx_unit_is_enabled(name) &&
					       strcmp(name, unit->name) != 0))
			continue;
		meant = enx_stored_unit(*path);
		if (meant && !strcmp(meant->name, unit->name))
			return g_strdup(*path);
	}
	return NULL;
}

char *enx_stored_off_path(const char *unit)
{
	return enx_unit_path(ENX_SETTINGS_DIRECTORY, unit, ".off");
}

char *enx_stored_mode_path(const char *unit)
{
	return enx_unit_path(ENX_STATE_DIRECTORY, unit, ".mode");
}

char *enx_stored_mode_text(const char *old, bool audit)
{
	const char *word = audit ? "audit " : "enforce ";

	if (old && g_str_has_prefix(old, word))
		return g_strdup(old);
	return g_strdup_printf("%s%" G_GINT64_FORMAT "\n", word,
			       g_get_real_time());
}

/* An earlier release kept no such file. */
uint64_t enx_stored_mode_time(const char *unit)
{
	g_autofree char *path = enx_stored_mode_path(unit);
	g_autofree char *drop_in = enx_unit_drop_in_path(unit);
	g_autofree char *text = enx_file_read("%s", path);
	const char *time = text ? strchr(text, ' ') : NULL;

	return time ? strtoull(time, NULL, 10) : enx_time_of_file(drop_in);
}
