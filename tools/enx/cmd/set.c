// SPDX-License-Identifier: MIT
#include "tools/enx/change/change.h"
#include "tools/enx/change/vet.h"
#include "tools/enx/settings/programs.h"

static const char usage[] =
	"Usage: enx set [OPTION...] UNIT KEY=VALUE...\n"
	"\n"
	"Changes settings of an enabled service, and keeps the rest, the mode too.\n"
	"enx(8) lists the keys. A list's value takes the place of the old list.\n"
	"\n"
	"  --program FILE  change them for that program alone; KEY= removes its setting\n"
	"  --now           restart it and verify it, or put everything back\n"
	"  --dry-run       change nothing\n"
	"  --json          report as JSON\n"
	"\n"
	"Exit status: 0 if done, 1 if not, 2 for a mistake.\n";

/* `program` is NULL for the whole unit. NULL, or what is wrong. */
static const char *assign(struct enx_config *config,
			  struct enx_program_config *program,
			  const char *setting)
{
	g_auto(GStrv) sides = g_strsplit(setting, "=", 2);
	g_autofree char *key = NULL, *value = NULL;

	if (!*sides || !sides[1])
		return "expected KEY=VALUE";
	key = enx_config_key(*sides);
	value = enx_config_value(sides[1]);
	if (!program)
		return enx_config_replace(config, key, value);
	if (*value || !g_strv_contains(enx_program_keys, key))
		return enx_programs_set(program, key, value);
	g_hash_table_remove(program->settings, key);
	return NULL;
}

/* A program that has gone can still lose its settings. */
static struct enx_program_config *find_program(struct enx_config *config,
					       const char *given)
{
	g_autofree char *path = g_canonicalize_filename(given, NULL);
	const char *fault = enx_config_vet_path(path);

	if (!fault && !enx_programs_find(config, path) &&
	    !g_file_test(path, G_FILE_TEST_IS_REGULAR))
		fault = "no such file; give the program's path";
	if (fault)
		enx_quit(EXIT_USAGE, given, "%s", fault);
	return enx_programs_add(config, path);
}

int enx_set_command(int argc, char **argv)
{
	struct enx_change change = { 0 };
	struct enx_program_config *program = NULL;
	char *path = NULL;
	const GOptionEntry options[] = { ENX_VALUE("program", &path),
					 ENX_CHANGE_OPTIONS(change),
					 { 0 } };
	char **operands = enx_options_parse(
		argc, argv,
		&(struct enx_syntax){ usage, options, 2, INT_MAX,
				      "name a unit, and give KEY=VALUE",
				      false });
	g_autofree char *owner = NULL;
	struct enx_config config;

	enx_change_begin(&change, *operands);
	owner = enx_unit_enabled_as(change.unit->name);
	if (!owner)
		enx_quit(EXIT_FAILURE, change.unit->name,
			 "it is not enabled; run enx enable --audit first");
	if (enx_change_read(&change, &config))
		enx_quit(
			EXIT_FAILURE, change.settings_path,
			"you have written or edited it, so enx leaves it alone; change it there, and run enx apply");
	/* An instance starts from its template's settings. */
	if (!change.old_settings && !enx_config_of(owner, &config))
		return EXIT_FAILURE;
	if (path)
		program = find_program(&config, path);
	while (*++operands) {
		const char *fault = assign(&config, program, *operands);

		if (fault)
			enx_quit(EXIT_USAGE, *operands, "%s", fault);
	}
	if (program && !g_hash_table_size(program->settings))
		g_ptr_array_remove(config.programs, program);
	enx_change_vet(change.unit, &config);
	change.new_settings = enx_config_render(&config);
	return enx_change_apply(&change);
}
