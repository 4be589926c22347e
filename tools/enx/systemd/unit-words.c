// SPDX-License-Identifier: MIT
#include "unit-words.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* Takes `count` digits, or gives 0 and takes none. */
static gunichar take_digits(const char **at, size_t count, int base)
{
	g_autofree char *digits = g_strndup(*at, count);
	guint64 value;

	if (strlen(digits) != count ||
	    !g_ascii_string_to_unsigned(digits, base, 1, 0x10ffff, &value,
					NULL))
		return 0;
	*at += count;
	return value;
}

/* `at` is after a backslash. One that means nothing stays as it is. */
static const char *add_escape(GString *word, const char *at)
{
	static const char letters[] = "abfnrtvs\\\"'",
			  bytes[] = "\a\b\f\n\r\t\v \\\"'";
	const char *letter = *at ? strchr(letters, *at) : NULL, *rest = at + 1;
	gunichar value = 0;

	if (letter) {
		value = (guchar)bytes[letter - letters];
	} else if (*at == 'u' || *at == 'U') {
		value = take_digits(&rest, *at == 'u' ? 4 : 8, 16);
	} else if (*at == 'x') {
		value = take_digits(&rest, 2, 16);
	} else {
		rest = at;
		value = take_digits(&rest, 3, 8);
	}
	if (value && g_ascii_tolower(*at) == 'u')
		g_string_append_unichar(word, value);
	else
		g_string_append_c(word, value ? (char)value : '\\');
	return value ? rest : at;
}

static char *take_word(const char **text)
{
	GString *word = g_string_new(NULL);
	const char *at = *text;
	char quote = 0;

	while (*at && (quote || !g_ascii_isspace(*at))) {
		char c = *at++;

		if (c == '\\')
			at = add_escape(word, at);
		else if (c == quote)
			quote = 0;
		else if (!quote && (c == '"' || c == '\''))
			quote = c;
		else
			g_string_append_c(word, c);
	}
	*text = at;
	return g_string_free(word, false);
}

char **enx_unit_words(const char *value)
{
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();

	if (!value[strspn(value, " \t\r\n\f\v")])
		return NULL;
	while (*(value += strspn(value, " \t\r\n\f\v"))) {
		g_autofree char *word = take_word(&value);

		g_strv_builder_add(words, word);
	}
	return g_strv_builder_end(words);
}
