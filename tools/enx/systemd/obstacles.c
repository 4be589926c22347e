// SPDX-License-Identifier: MIT
#include "obstacles.h"

#include <string.h>
#include <unistd.h>

#include <enx/store.h>

#include "tools/enx/base/places.h"

static const char *find_unset(const struct enx_unit *unit)
{
	for (guint i = 0; i < unit->unset->len; i++)
		if (g_regex_match_simple("^(LD_PRELOAD(=.*libenx.*)?|ENX_.*)$",
					 unit->unset->pdata[i], G_REGEX_RAW, 0))
			return unit->unset->pdata[i];
	return NULL;
}

/* An entry is [-]SOURCE[:PLACE[:OPTIONS]]. */
static bool is_bound(const struct enx_unit *unit, const char *path)
{
	for (guint i = 0; i < unit->bound->len; i++) {
		const char *entry = unit->bound->pdata[i];
		g_auto(GStrv) parts =
			g_strsplit(entry + (*entry == '-'), ":", 0);
		g_autofree char *place =
			*parts ? g_canonicalize_filename(parts[1] ?: parts[0],
							 "/") :
				 NULL;

		if (place && g_str_has_prefix(path, place) &&
		    strchr("/", path[strlen(place)]))
			return true;
	}
	return false;
}

static bool has_library(const struct enx_unit *unit, const char *library)
{
	g_autofree char *inside =
		g_build_filename(unit->root_directory ?: "/", library, NULL);

	return is_bound(unit, library) ||
	       (!unit->has_root_image && !access(inside, F_OK));
}

char *enx_unit_obstacle(const struct enx_unit *unit)
{
	const char *preload = g_environ_getenv(unit->environment, "LD_PRELOAD");
	const char *unset = find_unset(unit), *library = enx_place_library();

	if (unit->overriding && !strstr(preload ?: "", "libenx.so"))
		return g_strdup_printf(
			"%s comes after enx's drop-in, and replaces LD_PRELOAD; give it a name that sorts before " ENX_DROP_IN,
			unit->overriding);
	if (unset)
		return g_strdup_printf(
			"its UnsetEnvironment= removes %s; take that out",
			unset);
	if (!has_library(unit, library))
		return g_strdup_printf(
			"the library is not in its %s; add BindReadOnlyPaths=%s " ENX_STORE_SYSTEM,
			unit->has_root_image ? "RootImage=" : "RootDirectory=",
			library);
	return NULL;
}
