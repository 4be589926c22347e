// SPDX-License-Identifier: MIT
#include "programs.h"

#include <string.h>
#include <sys/stat.h>

const char *const enx_program_keys[] = {
#define X(key, variable) key,
	ENX_PROGRAM_SETTINGS(X)
#undef X
		"accept",
	NULL
};

static const char *const variables[] = {
#define X(key, variable) variable,
	ENX_PROGRAM_SETTINGS(X)
#undef X
};

static bool is_same_file(const char *a, const char *b)
{
	struct stat first, second;

	return !strcmp(a, b) ||
	       (!stat(a, &first) && !stat(b, &second) &&
		first.st_dev == second.st_dev && first.st_ino == second.st_ino);
}

static struct enx_program_config *at(const struct enx_config *config,
				     guint place)
{
	return config->programs->pdata[place - 1];
}

guint enx_programs_find(const struct enx_config *config, const char *path)
{
	for (guint place = 1; place <= config->programs->len; place++)
		if (is_same_file(at(config, place)->path, path))
			return place;
	return 0;
}

struct enx_program_config *enx_programs_add(struct enx_config *config,
					    const char *path)
{
	guint place = enx_programs_find(config, path);
	struct enx_program_config *program;

	if (place)
		return at(config, place);
	program = g_new(struct enx_program_config, 1);
	program->path = g_strdup(path);
	program->settings =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_ptr_array_add(config->programs, program);
	return program;
}

const char *enx_programs_set(struct enx_program_config *program,
			     const char *key, const char *value)
{
	struct enx_config trial;
	const char *fault;

	if (!g_strv_contains(enx_program_keys, key))
		return "not a setting for one program; there are mode, jit, switch-stacks, checks, audit, syscalls, errno, mtd, profile and accept";
	enx_config_init(&trial);
	fault = enx_config_set(&trial, key, value);
	if (!fault && !strcmp(key, "mode") && !trial.audit)
		return "expected audit, as no program may kill while its unit only audits";
	if (!fault)
		g_hash_table_insert(
			program->settings, g_strdup(key),
			strcmp(key, "profile") != 0 ?
				g_strstrip(g_ascii_strdown(value, -1)) :
				g_strdup(value));
	return fault;
}

struct enx_config enx_programs_resolve(const struct enx_config *config,
				       guint place)
{
	struct enx_config own = *config;

	if (!place || place > config->programs->len)
		return own;
	for (const char *const *key = enx_program_keys; *key; key++) {
		const char *value =
			g_hash_table_lookup(at(config, place)->settings, *key);

		if (value)
			enx_config_replace(&own, *key, value);
	}
	own.accepted |= config->accepted;
	return own;
}

static void add_program(GString *text, const struct enx_program_config *program)
{
	static const char plain[] = "/+,@";

	g_string_append(text, text->len ? " " : "");
	g_string_append_uri_escaped(text, program->path, plain, false);
	for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
		const char *value = g_hash_table_lookup(program->settings,
							enx_program_keys[i]);

		if (!value)
			continue;
		g_string_append_printf(text, " %s=", variables[i]);
		g_string_append_uri_escaped(text, value, plain, false);
	}
}

char *enx_programs_variable(const struct enx_config *config)
{
	GString *text = g_string_new(NULL);

	for (guint place = 1; place <= config->programs->len; place++)
		add_program(text, at(config, place));
	return g_string_free(text, false);
}

static const char *read_word(struct enx_config *config,
			     struct enx_program_config **program, char *word)
{
	const char *name;

	if (*word == '/') {
		*program = enx_programs_add(config, word);
		return enx_config_vet_path(word);
	}
	name = strsep(&word, "=");
	for (size_t i = 0; *program && word && i < G_N_ELEMENTS(variables); i++)
		if (!strcmp(name, variables[i]))
			return enx_programs_set(*program, enx_program_keys[i],
						word);
	return "expected a program's absolute path, then its variables";
}

const char *enx_programs_read_variable(struct enx_config *config,
				       const char *value)
{
	g_auto(GStrv) words = g_strsplit_set(value, " \t\r\n", 0);
	struct enx_program_config *program = NULL;
	const char *fault = NULL;

	for (char **word = words; *word && !fault; word++) {
		g_autofree char *text = g_uri_unescape_string(*word, NULL);

		if (!text)
			return "a % needs two hexadecimal digits";
		fault = *text ? read_word(config, &program, text) : NULL;
	}
	return fault;
}

const char *enx_programs_conflict(const struct enx_config *config)
{
	g_autofree char *variable = enx_programs_variable(config);
	const char *fault = strlen(variable) > ENX_MAX_PER_PROGRAM ?
				    ENX_PER_PROGRAM_TOO_LONG :
				    NULL;

	for (guint place = 0; !fault && place <= config->programs->len;
	     place++) {
		struct enx_config own = enx_programs_resolve(config, place);

		fault = enx_config_conflict(&own);
	}
	return fault;
}
