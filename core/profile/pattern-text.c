// SPDX-License-Identifier: MIT
#include "pattern-text.h"

#include <linux/limits.h>

#include <enx/map.h>

bool enx_patterns_read_site(struct enx_span word, uint64_t *site)
{
	char object[ENX_FILE_NAME_SIZE], symbol[ENX_SYMBOL_SIZE] = "";
	struct enx_span name = { word.start, word.start };
	uint64_t file, address;

	*site = ENX_SITE_OF_ANY;
	if (enx_span_is(word, "*"))
		return true;
	if (enx_span_read_place(word, &file, &address)) {
		*site = enx_site_of_place(file, address);
		return true;
	}
	for (; name.end < word.end && *name.end != ':'; name.end++)
		if (*name.end == '@' || *name.end == '/' || *name.end == '*')
			return false;
	if (!enx_span_unescape(name, object, sizeof(object)) ||
	    (name.end < word.end &&
	     !enx_span_unescape((struct enx_span){ name.end + 1, word.end },
				symbol, sizeof(symbol))))
		return false;
	*site = enx_site_of_symbol(enx_map_name(object),
				   enx_map_symbol(symbol));
	return true;
}

/* Only an asterisk that is not escaped is a wildcard. */
static bool unescape_pattern(struct enx_span word, char text[PATH_MAX])
{
	size_t length = 0;

	while (word.start < word.end && length < PATH_MAX - 1) {
		struct enx_span run = { word.start, word.start };
		size_t size;

		if (*word.start == '*') {
			text[length++] = ENX_WILD;
			word.start++;
			continue;
		}
		while (run.end < word.end && *run.end != '*')
			run.end++;
		size = enx_span_unescape(run, text + length, PATH_MAX - length);
		if (!size)
			return false;
		for (; text[length]; length++)
			if (text[length] == ENX_WILD)
				return false;
		word.start = run.end;
	}
	text[length] = '\0';
	return length && word.start == word.end;
}

static bool is_among(char c, const char *set)
{
	while (*set && *set != c)
		set++;
	return *set;
}

/* Takes a run of up to `most` of those characters, and gives its length. */
static int take_run(const char **text, const char *set, int most)
{
	int count = 0;

	for (; count < most && is_among(**text, set); count++)
		++*text;
	return count;
}

static bool is_id_range(const char *text)
{
	static const char digits[] = "0123456789";

	return take_run(&text, digits, 10) &&
	       (!*text ||
		(*text++ == '-' && take_run(&text, digits, 10) && !*text));
}

static bool take_host(const char **text)
{
	if (!take_run(text, "[", 1))
		return take_run(text, "0123456789.\001", 15);
	return take_run(text, "0123456789abcdef:\001", 39) &&
	       take_run(text, "]", 1);
}

static bool is_address(char *text)
{
	const char *rest = text;

	if (enx_text_after(text, "unix:"))
		return true;
	for (char *at = text; *at; at++)
		*at |= *at >= 'A' && *at <= 'Z' ? 'a' - 'A' : 0;
	if (enx_text_after(text, "netlink"))
		return !*enx_text_after(text, "netlink");
	if (enx_text_after(text, "family:"))
		rest += sizeof("family") - 1;
	else if (!take_host(&rest))
		return false;
	return *rest++ == ':' && take_run(&rest, "0123456789\001", 5) && !*rest;
}

/* Two wildcards in a row must be the whole last component. */
static bool is_path(const char *text, bool may_be_bare)
{
	bool bare = true;

	for (const char *at = text; *at; at++) {
		bare &= *at != '/';
		if (*at == ENX_WILD && at[1] == ENX_WILD &&
		    (at == text || at[-1] != '/' || at[2]))
			return false;
	}
	return *text == '/' || (bare && may_be_bare);
}

static bool is_sound(enum enx_value_kind kind, char *text)
{
	if (enx_value_is_path(kind))
		return is_path(text, kind == ENX_VALUE_RUN);
	if (enx_value_is_address(kind))
		return is_address(text);
	return kind == ENX_VALUE_COMMAND || is_id_range(text);
}

static const char *expectation(enum enx_value_kind kind)
{
	if (enx_value_is_path(kind))
		return "expected a site, then absolute paths without quotes, in which ** may only be the last component";
	if (enx_value_is_address(kind))
		return "expected a site, then addresses such as 10.0.0.*:443, [::1]:80, unix:/run/x or netlink";
	return kind == ENX_VALUE_COMMAND ?
		       "expected a site, then one command, with any backslash as \\x5c" :
		       "expected a site, then numeric IDs or ranges such as 1000-60000";
}

const char *enx_patterns_read(struct enx_patterns *patterns,
			      enum enx_value_kind kind, struct enx_span line)
{
	char text[PATH_MAX] = "";
	uint64_t site;

	if (!enx_patterns_read_site(enx_span_word(&line), &site) ||
	    line.start == line.end)
		return expectation(kind);
	while (line.start < line.end) {
		struct enx_span word = line;

		if (kind == ENX_VALUE_COMMAND)
			line.start = line.end;
		else
			word = enx_span_word(&line);
		if (enx_span_is(word, "any"))
			*text = '\0';
		else if (!unescape_pattern(word, text) || !is_sound(kind, text))
			return expectation(kind);
		if (!enx_patterns_add(patterns, site, kind, text))
			return "the patterns pass 256 KiB; join some with wildcards";
	}
	return NULL;
}
