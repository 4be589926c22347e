// SPDX-License-Identifier: MIT
#include "dropin.h"

#include <string.h>

#include "programs.h"
#include "tools/enx/base/files.h"
#include "tools/enx/base/places.h"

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
	/* There is an instance for each connection, and each would start one.
	 */
	if (unit->on_socket && strchr(unit->name, '@') && !unit->early)
		return;
	/* The usual helper waits for the early units, and so cannot serve them.
	 */
	g_string_append(
		text,
		unit->early ?
			"[Unit]\nAfter=systemd-modules-load.service\n" :
			"[Unit]\nWants=enx-prepare@%N.service\nAfter=enx-prepare@%N.service\n");
}

/* Each is set, so that an instance inherits nothing from its template. */
static void add_variables(GString *text, const struct enx_config *config,
			  bool is_instance)
{
	g_autofree char *changes = enx_config_name_changes(config);
	g_autofree char *audited = enx_config_name_checks(config->audited, "");
	g_auto(GStrv) ids = enx_config_allowed_ids(config);
	g_autofree char *allowed = g_strjoinv(",", ids);
	g_autofree char *profile = quote(config->profile, "");
	g_autofree char *programs = enx_programs_variable(config);
	g_autofree char *quoted = quote(programs, "");

	g_string_append_printf(
		text,
		"Environment=ENX_MODE=%s ENX_JIT=%d ENX_CHILDREN=%s ENX_REQUIRE=%s\n"
		"Environment=ENX_CHECKS=%s ENX_AUDIT=%s ENX_STORE= ENX_ALLOW=%s\n"
		"Environment=ENX_SYSCALLS=%s ENX_ERRNO=%s ENX_MTD=%s \"ENX_PROFILE=%s\"\n",
		config->audit ? "audit" : "enforce", config->jit,
		enx_config_name_children(config->children),
		config->require_full   ? "full" :
		config->require_kernel ? "kernel" :
		config->require_user   ? "user" :
					 "",
		changes, audited, allowed, config->syscalls,
		enx_config_name_errno(config), config->mtd, profile);
	/* Otherwise a drop-in stays as earlier releases wrote it. */
	if (config->backend || config->no_new_privs || is_instance)
		g_string_append_printf(
			text,
			"Environment=ENX_BACKEND=%s ENX_NO_NEW_PRIVS=%d\n",
			enx_config_name_backend(config->backend),
			config->no_new_privs);
	if (config->switches || is_instance)
		g_string_append_printf(text,
				       "Environment=ENX_SWITCH_STACKS=%d\n",
				       config->switches);
	if (config->types || is_instance)
		g_string_append_printf(text, "Environment=ENX_TYPES=%s\n",
				       enx_config_name_types(config->types));
	if (config->align_ids || *programs || is_instance)
		g_string_append_printf(
			text,
			"Environment=ENX_ALIGN_IDS=%d \"ENX_PER_PROGRAM=%s\"\n",
			config->align_ids, quoted);
}

char *enx_dropin_render(const struct enx_unit *unit,
			const struct enx_config *config)
{
	const char *library = enx_place_library();
	g_autofree char *list = enx_place_preload(
		g_environ_getenv(unit->environment, "LD_PRELOAD"));
	g_autofree char *preload = quote(library, list + strlen(library));
	g_autofree char *self = quote(enx_place_self(), "");
	g_autoptr(GString) text =
		g_string_new("# Change the settings in " ENX_SETTINGS_DIRECTORY
			     " instead.\n");

	add_ordering(text, unit);
	g_string_append_printf(
		text, "\n[Service]\nEnvironment=\"LD_PRELOAD=%s\"\n", preload);
	add_variables(text, config,
		      strchr(unit->name, '@') &&
			      !enx_unit_is_template(unit->name));
	/* It runs before any ExecStartPre=, and a file overrides Environment=.
	 */
	if (config->audit_after_change)
		g_string_append_printf(
			text,
			"ExecCondition=\"-+%s\" begin -- %%n\nEnvironmentFile=-" ENX_RUN_DIRECTORY
			"/%%N.env\n",
			self);
	if (unit->early)
		g_string_append_printf(
			text, "ExecStartPre=\"-+%s\" prepare --quiet -- %%n\n",
			self);
	if (enx_config_needs_module(config))
		g_string_append_printf(text, "ExecStartPost=\"+%s\" verify\n",
				       self);
	return enx_file_sign(text->str);
}
