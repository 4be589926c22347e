// SPDX-License-Identifier: MIT
#include "config-file.h"

#include <errno.h>
#include <ini.h>
#include <string.h>
#include <sys/stat.h>

#include <enx/relaxations.h>

#include "programs.h"
#include "tools/common/message.h"
#include "tools/enx/base/files.h"
#include "tools/enx/systemd/unit.h"

#define MAX_FILE (1 << 20)
#define TWICE "it is set twice; remove one line"

struct reading {
	struct enx_config *config;
	GHashTable *seen;
	struct enx_program_config *program; /* the last that was named */
	char *fault;
};

/* inih cuts a section's name short, so the path is a setting. */
static const char *read_program(struct reading *reading, const char *key,
				const char *value)
{
	if (!strcmp(key, "path")) {
		if (enx_programs_find(reading->config, value))
			return "it is named twice; join the two sections";
		reading->program = enx_programs_add(reading->config, value);
		return enx_config_vet_path(value);
	}
	if (!reading->program)
		return "begin [program] with path = FILE";
	if (g_hash_table_contains(reading->program->settings, key))
		return TWICE;
	return enx_programs_set(reading->program, key, value);
}

static int read_setting(void *context, const char *section, const char *name,
			const char *written)
{
	g_autofree char *value = enx_config_value(written);
	g_autofree char *part = g_strstrip(g_ascii_strdown(section, -1));
	g_autofree char *key = enx_config_key(name);
	struct reading *reading = context;
	const char *fault;

	if (!strcmp(part, "allow"))
		fault = enx_config_allow(reading->config, key, value);
	else if (!strcmp(part, "program"))
		fault = read_program(reading, key, value);
	else if (*part && strcmp(part, "enx") != 0)
		fault = "unknown section; there are [enx], [program] and [allow]";
	else if (strcmp(key, "prepare") != 0 && strcmp(key, "syscalls") != 0 &&
		 !g_hash_table_add(reading->seen, g_strdup(key)))
		fault = TWICE;
	else
		fault = enx_config_set(reading->config, key, value);
	if (fault)
		reading->fault = g_strdup_printf("%.64s = %.64s: %s", name,
						 value, fault);
	return !fault;
}

static char *parse(const char *text, struct enx_config *config)
{
	g_autoptr(GHashTable) seen =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct reading reading = { config, seen, NULL, NULL };
	int line;

	ini_use_stack = ini_allow_multiline = false;
	ini_allow_inline_comments = ini_stop_on_first_error = true;
	ini_inline_comment_prefixes = "#;";
	ini_initial_alloc = ini_max_line = strlen(text) + 3;
	line = ini_parse_string(text, read_setting, &reading);
	if (!line && enx_programs_conflict(config))
		return g_strdup(enx_programs_conflict(config));
	return line ? g_strdup_printf(
			      "line %d: %s", line,
			      reading.fault ?:
				      "expected KEY = VALUE, a [section] or a # comment") :
		      NULL;
}

char *enx_config_read(const char *path, struct enx_config *config, char **text)
{
	struct stat st;

	enx_config_init(config);
	*text = NULL;
	if (lstat(path, &st) && errno == ENOENT)
		return NULL;
	if (!stat(path, &st) && (!S_ISREG(st.st_mode) || st.st_size > MAX_FILE))
		return g_strdup("expected a text file of 1 MiB at most");
	*text = enx_file_read("%s", path);
	if (!*text)
		return g_strdup_printf("%s%s", strerror(errno),
				       errno == EACCES ? "; run enx as root" :
							 "");
	if (strlen(*text) != (size_t)st.st_size)
		return g_strdup(
			"it holds NUL bytes, as UTF-16 does; save it as UTF-8");
	if (strchr(*text, '\r') && !strchr(*text, '\n') &&
	    strchr(*text, '\r')[1])
		return g_strdup(
			"its lines end in CR alone; save it with LF or CRLF");
	return parse(*text, config);
}

bool enx_config_of(const char *unit, struct enx_config *config)
{
	g_autofree char *owner = enx_unit_enabled_as(unit);
	g_autofree char *path = enx_unit_settings_path(owner ?: unit);
	g_autofree char *text = NULL;
	g_autofree char *fault = enx_config_read(path, config, &text);

	if (fault)
		enx_complain(path, "%s", fault);
	return !fault;
}

static void render_accepted(GString *text, uint32_t set)
{
	for (const char *start = "accept = "; set; start = ", ") {
		int first = __builtin_ctz(set);

		set &= set - 1;
		g_string_append_printf(text, "%s%s%s", start,
				       enx_relaxation_word(first),
				       set ? "" : "\n");
	}
}

static void render_program(GString *text,
			   const struct enx_program_config *program)
{
	g_string_append_printf(text, "\n[program]\npath = %s\n", program->path);
	for (const char *const *key = enx_program_keys; *key; key++) {
		const char *value =
			g_hash_table_lookup(program->settings, *key);

		if (value)
			g_string_append_printf(text, "%s = %s\n", *key, value);
	}
}

char *enx_config_render(const struct enx_config *config)
{
	g_autofree char *changes = enx_config_name_changes(config);
	g_autofree char *audited = enx_config_name_checks(config->audited, "");
	g_autoptr(GString) text = g_string_new(
		"# See enx(8). Run enx enable to apply a change.\n[enx]\n");

	g_string_append_printf(
		text,
		"mode = %s\njit = %s\nrequire-kernel = %s\nchildren = %s\n",
		config->audit ? "audit" : "enforce", config->jit ? "yes" : "no",
		config->require_kernel ? "yes" : "no",
		enx_config_name_children(config->children));
	if (config->switches)
		g_string_append(text, "switch-stacks = yes\n");
	if (config->require_full)
		g_string_append(text, "require-full = yes\n");
	if (config->require_user)
		g_string_append(text, "require-user = yes\n");
	if (config->backend)
		g_string_append_printf(
			text, "backend = %s\n",
			enx_config_name_backend(config->backend));
	if (config->no_new_privs)
		g_string_append(text, "no-new-privs = yes\n");
	if (config->align_ids)
		g_string_append(text, "align-ids = yes\n");
	if (config->types)
		g_string_append_printf(text, "types = %s\n",
				       enx_config_name_types(config->types));
	if (config->audit_after_change)
		g_string_append(text, "after-change = audit\n");
	render_accepted(text, config->accepted);
	if (*changes)
		g_string_append_printf(text, "checks = %s\n", changes);
	if (*audited)
		g_string_append_printf(text, "audit = %s\n", audited);
	if (*config->syscalls)
		g_string_append_printf(text, "syscalls = %s\n",
				       config->syscalls);
	if (config->narrowing.error)
		g_string_append_printf(text, "errno = %s\n",
				       enx_config_name_errno(config));
	if (*config->mtd)
		g_string_append_printf(text, "mtd = %s\n", config->mtd);
	if (*config->profile)
		g_string_append_printf(text, "profile = %s\n", config->profile);
	for (guint i = 0; i < config->prepare->len; i++)
		g_string_append_printf(text, "prepare = %s\n",
				       (char *)config->prepare->pdata[i]);
	for (guint i = 0; i < config->programs->len; i++)
		render_program(text, config->programs->pdata[i]);
	if (config->allowances->len)
		g_string_append(text, "\n[allow]\n");
	enx_for_each_allowance(at, config)
		g_string_append_printf(text, "%s = %s\n", at->id, at->file);
	return enx_file_sign(text->str);
}
