// SPDX-License-Identifier: MIT
#include "dropin.h"

#include <string.h>

#include "../common/message.h"
#include "files.h"
#include "places.h"

/* Percent signs in what the unit itself has said are its own specifiers. */
static char *quote(const char *ours, const char *theirs)
{
	g_autofree char *first = g_strescape(ours, NULL);
	g_autofree char *rest = g_strescape(theirs, NULL);
	GString *text = g_string_new(first);

	g_string_replace(text, "%", "%%", 0);
	g_string_append(text, rest);
	return g_string_free(text, false);
}

static void add_ordering(GString *text, const struct enx_unit *unit)
{
	/* The usual helper waits for the early units, and so cannot serve them.
	 */
	g_string_append(
		text,
		unit->early ?
			"[Unit]\nAfter=systemd-modules-load.service\n" :
			"[Unit]\nWants=enx-prepare@%N.service\nAfter=enx-prepare@%N.service\n");
}

/* Each is set, so that an instance inherits nothing from its template. */
static void add_variables(GString *text, const struct enx_config *config)
{
	g_autofree char *dropped = enx_config_name_checks(~config->checks, "-");
	g_autofree char *audited = enx_config_name_checks(config->audited, "");
	g_auto(GStrv) ids = enx_config_allowed_ids(config);
	g_autofree char *allowed = g_strjoinv(",", ids);

	g_string_append_printf(
		text,
		"Environment=ENX_MODE=%s ENX_JIT=%d ENX_CHILDREN=%s ENX_REQUIRE=%s\n"
		"Environment=ENX_CHECKS=%s ENX_AUDIT=%s ENX_STORE= ENX_ALLOW=%s\n",
		config->audit ? "audit" : "enforce", config->jit,
		enx_config_name_children(config->children),
		config->require_kernel ? "kernel" : "", dropped, audited,
		allowed);
}

char *enx_dropin_render(const struct enx_unit *unit,
			const struct enx_config *config)
{
	const char *library = enx_place_library();
	g_autofree char *list = enx_place_preload(
		g_hash_table_lookup(unit->environment, "LD_PRELOAD"));
	g_autofree char *preload = quote(library, list + strlen(library));
	g_autofree char *self = quote(enx_place_self(), "");
	g_autoptr(GString) text =
		g_string_new("# Change the settings in " ENX_SETTINGS_DIRECTORY
			     " instead.\n");

	add_ordering(text, unit);
	g_string_append_printf(
		text, "\n[Service]\nEnvironment=\"LD_PRELOAD=%s\"\n", preload);
	add_variables(text, config);
	if (unit->early)
		g_string_append_printf(
			text, "ExecStartPre=\"-+%s\" prepare --quiet -- %%n\n",
			self);
	if (config->require_kernel)
		g_string_append_printf(text, "ExecStartPost=\"+%s\" verify\n",
				       self);
	return enx_file_sign(text->str);
}

static const char *adopt(struct enx_config *config, const char *key,
			 const char *value)
{
	g_auto(GStrv) ids = NULL;
	const char *fault = NULL;

	if (!strcmp(key, "require-kernel"))
		return g_ascii_strcasecmp(value, "kernel") ?
			       "expected kernel" :
			       enx_config_set(config, key, "yes");
	if (strcmp(key, "allow") != 0)
		return enx_config_set(config, key, value);
	ids = g_strsplit_set(value, ", ", 0);
	for (char **id = ids; *id && !fault; id++)
		fault = **id ? enx_config_allow(config, *id, "") : NULL;
	return fault;
}

bool enx_dropin_adopt(const struct enx_unit *unit, struct enx_config *config)
{
	static const char *const keys[][2] = {
		{ "ENX_JIT", "jit" },
		{ "ENX_CHECKS", "checks" },
		{ "ENX_AUDIT", "audit" },
		{ "ENX_CHILDREN", "children" },
		{ "ENX_REQUIRE", "require-kernel" },
		{ "ENX_ALLOW", "allow" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
		const char *value =
			g_hash_table_lookup(unit->environment, keys[i][0]);
		const char *fault = value && *value ?
					    adopt(config, keys[i][1], value) :
					    NULL;

		if (fault) {
			enx_complain(unit->name, "it sets %s=%s: %s",
				     keys[i][0], value, fault);
			return false;
		}
	}
	return true;
}
