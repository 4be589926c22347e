// SPDX-License-Identifier: MIT
#include "fields.h"

#include <stdbool.h>
#include <string.h>

/* Undoes \xNN, in place. */
static char *unescape(char *text)
{
	char *to = text;

	for (const char *at = text; *at; at++) {
		if (g_str_has_prefix(at, "\\x") && g_ascii_isxdigit(at[2]) &&
		    g_ascii_isxdigit(at[3])) {
			*to++ = g_ascii_xdigit_value(at[2]) << 4 |
				g_ascii_xdigit_value(at[3]);
			at += 3;
		} else {
			*to++ = *at;
		}
	}
	*to = '\0';
	return text;
}

/*
 * A process writes all that follows `syscall` itself, so the first of two
 * fields holds, and the unit must come before.
 */
GHashTable *enx_fields_parse(char *text)
{
	GHashTable *fields =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);

	while (text && strchr(text, '=')) {
		const char *key = strsep(&text, "=");
		bool quoted = *text == '"';
		char *value;

		text += quoted;
		value = strsep(&text, quoted ? "\"" : " ");
		text += quoted && text && *text;
		if (g_hash_table_contains(fields, key) ||
		    (!strcmp(key, "unit") &&
		     g_hash_table_contains(fields, "syscall")))
			continue;
		g_hash_table_insert(fields, g_strdup(key),
				    g_strdup(quoted ? unescape(value) : value));
	}
	return fields;
}
