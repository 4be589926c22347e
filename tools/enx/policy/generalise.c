// SPDX-License-Identifier: MIT
#include "generalise.h"

#include <string.h>

#include "core/profile/patterns.h"

/* So many different names in one place are taken to stand for any. */
#define MANY 3
#define WILD "\001"
#define USERS "1000-60000"

/* What lies in these is unrelated, and some of it is worth an attack. */
#define SHARED                                                                                                                              \
	"^(|/(etc(/(ssh|ssl|ssl/private|security))?|boot|dev|home(/[^/]+(/\\.ssh)?)?|media|mnt|opt|proc(/[^/]+)?|root(/\\.ssh)?|run|s?bin|" \
	"srv|sys|usr(/local)?(/(s?bin|lib|share))?|lib|var(/(cache|lib|log|run|spool))?))$"
#define TEMPORARY "^(/var)?/tmp$|^/dev/shm$"
/* A number by itself, or a long one in a name, as of a process or a log
 * segment. */
#define COUNTER \
	"(?<=/)[0-9]+(?=/|$)|(?<![A-Za-z0-9])[0-9][0-9A-F]{2,}(?![A-Za-z0-9])|(?<=[a-z])[0-9]{3,}(?![A-Za-z0-9])"
/* In a file's name, also a number between dots or at the end, as of a
 * generation. */
#define FILE_COUNTER COUNTER "|(?<=\\.)[0-9]+(?=\\.|$)"

static bool matches(const char *pattern, const char *text)
{
	return g_regex_match_simple(pattern, text,
				    G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

static char *replace(const char *pattern, const char *text, const char *with)
{
	g_autoptr(GRegex) regex = g_regex_new(
		pattern, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0, NULL);

	return g_regex_replace_literal(regex, text, -1, 0, with, 0, NULL);
}

static GHashTable *new_set(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

char *enx_generalise_escape(const char *text, const char *also)
{
	GString *out = g_string_new(NULL);

	for (const char *at = text; *at; at++) {
		bool outer_space = *at == ' ' && (at == text || !at[1]);

		if (*at == ENX_WILD)
			g_string_append_c(out, '*');
		else if (!g_ascii_isprint(*at) || strchr("*#\\", *at) ||
			 strchr(also, *at) || outer_space)
			g_string_append_printf(out, "\\x%02x",
					       (unsigned char)*at);
		else
			g_string_append_c(out, *at);
	}
	return g_string_free(out, false);
}

/* Without doubled slashes, "." and a slash at the end. */
static char *tidy(const char *path)
{
	g_autofree char *single = replace("/(\\.?(/|$))+", path, "/");

	return replace("(?<=.)/$", single, "");
}

static char *parent_of(const char *path)
{
	return g_strndup(path, MAX(strrchr(path, '/') - path, 0));
}

/* Each name is one that another run, or another user, would spell differently.
 */
static char *loosen(const char *path, bool exclusive)
{
	g_autofree char *home = replace("^/home/[^/]+", path, "/home/" WILD);
	g_autofree char *parent = parent_of(home);

	if (exclusive &&
	    (!matches(SHARED, parent) || matches(TEMPORARY, parent))) {
		g_autofree char *directory = replace(COUNTER, parent, WILD);

		return g_strconcat(directory, "/" WILD, NULL);
	}
	return replace(FILE_COUNTER, home, WILD);
}

static guint count_below(GHashTable *paths, const char *directory,
			 GHashTable *names)
{
	size_t length = strlen(directory);
	GHashTableIter next;
	guint count = 0;
	char *path;

	for (g_hash_table_iter_init(&next, paths);
	     g_hash_table_iter_next(&next, (void **)&path, NULL);) {
		if (!g_str_has_prefix(path, directory) || path[length] != '/' ||
		    enx_path_climbs(path + length))
			continue;
		g_hash_table_add(names,
				 g_strndup(path + length + 1,
					   strcspn(path + length + 1, "/")));
		count++;
	}
	return count;
}

/* The paths part ways there, and are many. */
static bool is_tree(GHashTable *paths, GHashTable *known, const char *directory)
{
	g_autoptr(GHashTable) names = NULL;
	void *verdict;

	if (g_hash_table_lookup_extended(known, directory, NULL, &verdict))
		return verdict;
	names = new_set();
	verdict =
		GINT_TO_POINTER(!matches(SHARED "|" TEMPORARY, directory) &&
				count_below(paths, directory, names) >= MANY &&
				g_hash_table_size(names) > 1);
	g_hash_table_insert(known, g_strdup(directory), verdict);
	return verdict;
}

/* The outermost tree that holds it, or else the path itself. */
static char *cover(GHashTable *paths, GHashTable *known, const char *path)
{
	for (const char *slash = path; slash;
	     slash = *slash ? strchrnul(slash + 1, '/') : NULL) {
		g_autofree char *directory = g_strndup(path, slash - path);

		if (!enx_path_climbs(slash) && is_tree(paths, known, directory))
			return g_strconcat(directory, "/" WILD WILD, NULL);
	}
	return g_strdup(path);
}

static void generalise_files(GHashTable *values, GHashTable *patterns)
{
	g_autoptr(GHashTable) paths = new_set(), known = new_set();
	GHashTableIter next;
	void *path, *exclusive;

	for (g_hash_table_iter_init(&next, values);
	     g_hash_table_iter_next(&next, &path, &exclusive);) {
		g_autofree char *plain = tidy(path);

		g_hash_table_add(paths, loosen(plain, exclusive));
	}
	for (g_hash_table_iter_init(&next, paths);
	     g_hash_table_iter_next(&next, &path, NULL);)
		g_hash_table_add(patterns, cover(paths, known, path));
}

static char *generalise_address(GHashTable *values, const char *address)
{
	g_autofree char *host = replace("(?<=:)[0-9]+$", address, "");
	GHashTableIter next;
	int ports = 0;
	char *other;

	if (g_str_has_prefix(address, "unix:"))
		return replace(COUNTER, address, WILD);
	for (g_hash_table_iter_init(&next, values);
	     g_hash_table_iter_next(&next, (void **)&other, NULL);)
		ports += g_str_has_prefix(other, host);
	return ports >= MANY && matches("^[0-9[]", host) ?
		       g_strconcat(host, WILD, NULL) :
		       g_strdup(address);
}

static char *generalise_one(enum enx_value_kind kind, GHashTable *values,
			    const char *value)
{
	guint64 id;

	if (enx_value_is_address(kind))
		return generalise_address(values, value);
	if (enx_value_is_id(kind))
		return g_strdup(g_ascii_string_to_unsigned(value, 10, 1000,
							   60000, &id, NULL) ?
					USERS :
					value);
	return kind == ENX_VALUE_COMMAND ? replace(COUNTER, value, WILD) :
					   tidy(value);
}

static int by_text(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

char **enx_generalise(enum enx_value_kind kind, GHashTable *values)
{
	g_autoptr(GHashTable) patterns = new_set();
	GHashTableIter next;
	char **list, *text;
	guint count = 0;

	if (kind == ENX_VALUE_OPEN)
		generalise_files(values, patterns);
	for (g_hash_table_iter_init(&next, values);
	     kind != ENX_VALUE_OPEN &&
	     g_hash_table_iter_next(&next, (void **)&text, NULL);)
		g_hash_table_add(patterns, generalise_one(kind, values, text));
	list = g_new0(char *, g_hash_table_size(patterns) + 1);
	for (g_hash_table_iter_init(&next, patterns);
	     g_hash_table_iter_next(&next, (void **)&text, NULL);) {
		/* The word `any` would stand for everything. */
		g_autofree char *first =
			g_ascii_strcasecmp(text, "any") ?
				NULL :
				g_strdup_printf("\\x%02x", *text);

		list[count++] =
			first ? g_strconcat(first, text + 1, NULL) :
				enx_generalise_escape(
					text,
					kind == ENX_VALUE_COMMAND ? "" : " ");
	}
	qsort(list, count, sizeof(*list), by_text);
	return list;
}
