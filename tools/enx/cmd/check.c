// SPDX-License-Identifier: MIT
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "tools/enx/settings/config-file.h"
#include "tools/enx/settings/dropin.h"
#include "tools/enx/settings/programs.h"
#include "tools/enx/settings/stored.h"
#include "tools/enx/base/files.h"
#include "tools/enx/base/output.h"
#include "tools/enx/base/places.h"
#include "tools/enx/base/profile.h"

static const char usage[] =
	"Usage: enx check [--json] [UNIT | FILE]...\n"
	"\n"
	"Validates settings, by default all those in " ENX_SETTINGS_DIRECTORY
	". For an enabled unit,\n"
	"applied=false means that enx enable has yet to be run. A FILE has a slash in\n"
	"it, or ends in .ini; one that ends in .profile is a profile.\n"
	"\n"
	"Exit status: 0 if all are valid, 1 if not, 2 for a mistake.\n";

static bool check_profile(json_object *list, const char *path, bool of_unit)
{
	json_object *record = enx_add_record(list);
	struct enx_profile_file profile;
	g_autofree char *fault = of_unit ?
					 enx_profile_vet(path, &profile) :
					 enx_profile_read(path, true, &profile);

	enx_put_text(record, "file", path);
	enx_put_flag(record, "valid", !fault);
	enx_put_text(record, "error", fault);
	if (fault)
		enx_complain(path, "%s", fault);
	g_free(profile.text);
	return !fault;
}

static bool check_profiles(json_object *list, const struct enx_config *config)
{
	bool valid = true;

	for (guint place = 0; place <= config->programs->len; place++) {
		const char *path = enx_programs_resolve(config, place).profile;

		if (*path && (!place || strcmp(path, config->profile) != 0))
			valid &= check_profile(list, path, true);
	}
	return valid;
}

static bool check_file(json_object *list, const char *path,
		       const struct enx_unit *unit)
{
	json_object *record = enx_add_record(list);
	g_autofree char *text = NULL, *drop_in = NULL, *wanted = NULL;
	struct enx_config config;
	const char *fault = enx_config_read(path, &config, &text);

	if (!fault && !text)
		fault = unit ? "no such file; enx enable writes it" :
			       "no such file";
	enx_put_text(record, "file", path);
	enx_put_flag(record, "valid", !fault);
	if (fault) {
		enx_complain(path, "%s", fault);
		enx_put_text(record, "error", fault);
	} else if (unit && enx_unit_is_enabled(unit->name)) {
		drop_in =
			enx_file_read("%s", enx_unit_drop_in_path(unit->name));
		wanted = enx_dropin_render(unit, &config);
		enx_put_flag(record, "applied", !g_strcmp0(drop_in, wanted));
	}
	return !fault && check_profiles(list, &config);
}

/* Settings under a wrong name, or an alias, would silently have no effect. */
static bool check_stored(json_object *list, const char *path)
{
	const struct enx_unit *unit = enx_stored_unit(path);
	g_autofree char *fault = enx_stored_fault(path, unit);
	json_object *record;

	if (!fault)
		return check_file(list, path, unit);
	enx_complain(path, "%s", fault);
	record = enx_add_record(list);
	enx_put_text(record, "file", path);
	enx_put_flag(record, "valid", false);
	enx_put_text(record, "error", fault);
	return false;
}

static bool check_operand(json_object *list, const char *operand)
{
	const struct enx_unit *unit;
	g_autofree char *owner = NULL, *path = NULL;

	if (g_str_has_suffix(operand, ENX_PROFILE_SUFFIX))
		return check_profile(list, operand, false);
	if (strchr(operand, '/') || g_str_has_suffix(operand, ".ini"))
		return enx_stored_holds(operand) ?
			       check_stored(list, operand) :
			       check_file(list, operand, NULL);
	unit = enx_unit_open(operand);
	if (!unit)
		exit(EXIT_USAGE);
	owner = enx_unit_enabled_as(unit->name);
	path = enx_unit_settings_path(owner ?: unit->name);
	return check_file(list, path, owner ? enx_unit_open(owner) : unit);
}

int enx_check_command(int argc, char **argv)
{
	gboolean json = false;
	const GOptionEntry options[] = { ENX_FLAG("json", &json), { 0 } };
	char **operands = enx_options_parse(
		argc, argv,
		&(struct enx_syntax){ usage, options, 0, INT_MAX, "", false });
	g_auto(GStrv) stored = enx_stored_list();
	json_object *report = json_object_new_object();
	json_object *list = enx_put_list(report, "files");
	bool valid = true;

	for (char **path = stored; !*operands && *path; path++)
		valid &= check_stored(list, *path);
	for (; *operands; operands++)
		valid &= check_operand(list, *operands);
	enx_print(report, json);
	return !valid;
}
