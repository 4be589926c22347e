// SPDX-License-Identifier: MIT
#include "shipped.h"

#include <string.h>
#include <unistd.h>

#include "config-file.h"
#include "programs.h"

#define NO_RING "its io_uring would bypass the checks, and it does without one"
#define HELPERS "its helpers cannot build their own maps"

/* One that names a missing file is for another distribution, and is left out.
 */
static const struct shipped {
	const char *units; /* a regex for the name, without any instance */
	const char *key, *value, *why;
	const char *program;
} table[] = {
	{ "atd", "children", "inherit",
	  "it starts users' jobs as if they were helpers", NULL },
	{ "dovecot", "prepare", "/usr/lib/dovecot", HELPERS, NULL },
	{ "dovecot", "prepare", "/usr/libexec/dovecot", HELPERS, NULL },
	{ "mariadb|named", "syscalls", "-io_uring_setup", NO_RING, NULL },
	{ "mariadb|named", "errno", "ENOSYS", NO_RING, NULL },
	{ "postfix", "prepare", "/usr/lib/postfix", HELPERS, NULL },
	{ "postfix", "prepare", "/usr/libexec/postfix", HELPERS, NULL },
	{ "postgresql(-[0-9]+)?", "jit", "yes",
	  "it compiles costly queries; with jit = off in postgresql.conf, use --no-jit",
	  NULL },
	{ "postgresql(-[0-9]+)?", "accept", "jit", "so that enx status passes",
	  NULL },
	{ "squid", "align-ids", "yes",
	  "it starts its worker with differing IDs, at which the loader drops the library",
	  NULL },
	{ "squid", "prepare", "/usr/lib/squid", HELPERS, NULL },
	{ "squid", "accept", "unprotected-helper",
	  "it has a file capability, and reads only ICMP replies",
	  "/usr/lib/squid/pinger" },
};

static bool is_for(const struct shipped *entry, const char *unit)
{
	g_autofree char *pattern =
		g_strdup_printf("^(%s)(@.*)?\\.service$", entry->units);
	const char *file = *entry->value == '/' ? entry->value : entry->program;

	return g_regex_match_simple(pattern, unit, G_REGEX_RAW, 0) &&
	       (!file || !access(file, F_OK));
}

/* False if the settings have it already. */
static bool apply(const struct shipped *entry, struct enx_config *config)
{
	g_autofree char *before = enx_config_render(config), *after = NULL;
	g_autofree char *line =
		g_strdup_printf("\n%s = %s\n", entry->key, entry->value);

	if (entry->program)
		enx_programs_set(enx_programs_add(config, entry->program),
				 entry->key, entry->value);
	else if (!strstr(before, line))
		enx_config_set(config, entry->key, entry->value);
	after = enx_config_render(config);
	return strcmp(before, after) != 0;
}

void enx_shipped_apply(const char *unit, struct enx_config *config,
		       json_object *list)
{
	for (const struct shipped *entry = table;
	     entry < table + G_N_ELEMENTS(table); entry++) {
		g_autofree char *setting =
			g_strconcat(entry->key, "=", entry->value, NULL);
		json_object *record;

		if (!is_for(entry, unit) || !apply(entry, config))
			continue;
		record = enx_add_record(list);
		enx_put_text(record, "setting", setting);
		enx_put_text(record, "program", entry->program);
		enx_put_text(record, "why", entry->why);
	}
}
