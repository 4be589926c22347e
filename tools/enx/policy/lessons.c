// SPDX-License-Identifier: MIT
#include "lessons.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

#include <enx/map.h>

#include "core/profile/pattern-text.h"
#include "core/profile/profile-text.h"
#include "generalise.h"

/* The words of a note "value KIND PLACE SYMBOL new|any TEXT". */
enum {
	KIND = 1,
	PLACE,
	SYMBOL,
	CREATION,
	TEXT,
	VALUE_WORDS
};

struct lessons {
	GHashTable *symbols; /* names, by their enx_map_symbol() */
	GHashTable
		*sites; /* by "KIND SITE": a set as enx_generalise() takes it */
	struct enx_profile_text *old;
	GStrvBuilder *lines;
};

static struct enx_span span_of(const char *text)
{
	return (struct enx_span){ text, text + strlen(text) };
}

/* NULL if it is unsound. */
static char *unescape(const char *word)
{
	g_autofree char *text = g_malloc(strlen(word) + 1);

	return enx_span_unescape(span_of(word), text, strlen(word) + 1) ?
		       g_strdup(text) :
		       NULL;
}

static void add_table(GHashTable *symbols, Elf *file, Elf_Scn *section,
		      const GElf_Shdr *header)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Sym symbol;

	for (int i = 1; gelf_getsym(data, i, &symbol); i++) {
		const char *name =
			elf_strptr(file, header->sh_link, symbol.st_name);

		if (name && enx_map_symbol(name) &&
		    enx_map_symbol_length(name) < ENX_SYMBOL_SIZE)
			g_hash_table_insert(
				symbols, GUINT_TO_POINTER(enx_map_symbol(name)),
				g_strndup(name, enx_map_symbol_length(name)));
	}
}

/* Any name with the right hash will do, so the file need not be the same build.
 */
static void add_file(GHashTable *symbols, const char *word)
{
	g_autofree char *path = unescape(word);
	int fd = path && g_file_test(path, G_FILE_TEST_IS_REGULAR) ?
			 open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) :
			 -1;
	GElf_Shdr header;
	Elf *file;

	if (fd < 0)
		return;
	elf_version(EV_CURRENT);
	file = elf_begin(fd, ELF_C_READ, NULL);
	for (Elf_Scn *at = NULL; (at = elf_nextscn(file, at));)
		if (gelf_getshdr(at, &header) &&
		    (header.sh_type == SHT_SYMTAB ||
		     header.sh_type == SHT_DYNSYM))
			add_table(symbols, file, at, &header);
	elf_end(file);
	close(fd);
}

/* NULL if there is none. */
static char *name_symbol(const struct lessons *lessons, const char *hash)
{
	const char *name = g_hash_table_lookup(
		lessons->symbols, GUINT_TO_POINTER(strtoul(hash, NULL, 16)));

	return name ? enx_generalise_escape(name, " ") : NULL;
}

static void add_edge(const struct lessons *lessons, char **words)
{
	g_autofree char *caller = name_symbol(lessons, words[3]),
			*callee = name_symbol(lessons, words[4]);
	g_autofree char *line = g_strjoin(
		" ", "edge", words[1], words[2],
		caller || callee ? caller ?: "-" : NULL, callee ?: "-", NULL);

	g_strv_builder_add(lessons->lines, line);
}

/* The file's name in NAME@DIGEST+0xADDRESS, as a site writes it. Or NULL. */
static char *name_object(const char *place)
{
	struct enx_span word = span_of(place);
	char name[ENX_FILE_NAME_SIZE];
	uint64_t file;

	return enx_span_take_file(&word, name, &file) ?
		       enx_generalise_escape(name, " :@") :
		       NULL;
}

static bool is_known(const struct lessons *lessons, const char *site,
		     const struct enx_value *value)
{
	uint64_t key;

	return enx_patterns_read_site(span_of(site), &key) &&
	       enx_patterns_match(&lessons->old->patterns, key, value) ==
		       ENX_MATCH;
}

static enum enx_value_kind kind_of(const char *line)
{
	for (int kind = ENX_VALUE_NONE + 1; kind < ENX_VALUE_KINDS; kind++)
		if (g_str_has_prefix(line, enx_value_word(kind)))
			return kind;
	return ENX_VALUE_NONE;
}

static void add_value(const struct lessons *lessons, char **words)
{
	g_autofree char *object = name_object(words[PLACE]),
			*symbol = name_symbol(lessons, words[SYMBOL]);
	g_autofree char *text = unescape(words[TEXT]), *site = NULL,
			*key = NULL;
	struct enx_value value = { kind_of(words[KIND]), text, "" };

	/* A profile could not hold the last two. */
	if (!object || !text || !value.kind || strlen(text) >= PATH_MAX - 4 ||
	    strchr(text, ENX_WILD))
		return;
	site = symbol ? g_strconcat(object, ":", symbol, NULL) :
			g_strdup(g_str_has_suffix(words[PLACE], "+0x0") ?
					 object :
					 words[PLACE]);
	if (is_known(lessons, site, &value) ||
	    is_known(lessons, object, &value) || is_known(lessons, "*", &value))
		return;
	key = g_strconcat(enx_value_word(value.kind), " ", site, NULL);
	if (!g_hash_table_contains(lessons->sites, key))
		g_hash_table_insert(lessons->sites, g_strdup(key),
				    g_hash_table_new_full(g_str_hash,
							  g_str_equal, g_free,
							  NULL));
	g_hash_table_insert(g_hash_table_lookup(lessons->sites, key),
			    g_steal_pointer(&text),
			    GINT_TO_POINTER(!strcmp(words[CREATION], "new")));
}

/* A command is the rest of its line, so each has one of its own. */
static void add_site(void *start, void *values, void *lines)
{
	enum enx_value_kind kind = kind_of(start);
	g_auto(GStrv) patterns = enx_generalise(kind, values);
	g_autofree char *between = kind == ENX_VALUE_COMMAND ?
					   g_strconcat("\n", start, " ", NULL) :
					   g_strdup(" ");
	g_autofree char *rest = g_strjoinv(between, patterns);
	g_autofree char *text = g_strconcat(start, " ", rest, NULL);
	g_auto(GStrv) each = g_strsplit(text, "\n", 0);

	g_strv_builder_addv(lines, (const char **)each);
}

static void add_note(const struct lessons *lessons, const char *note)
{
	g_auto(GStrv) words = g_strsplit(note, " ", 0);
	guint count = g_strv_length(words);

	if (!strcmp(*words, "edge") && count == 5)
		add_edge(lessons, words);
	else if (!strcmp(*words, "value") && count == VALUE_WORDS)
		add_value(lessons, words);
	else if (strcmp(*words, "value") != 0 && strcmp(*words, "file") != 0)
		g_strv_builder_add(lessons->lines, note);
}

char **enx_lessons_draw(char **notes, const char *old)
{
	g_autoptr(GHashTable) symbols =
		g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GHashTable) sites =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
				      (GDestroyNotify)g_hash_table_unref);
	struct enx_profile_text known = { 0 };
	g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
	const struct lessons lessons = { symbols, sites, &known, lines };

	if (old)
		enx_profile_parse(&known, old, strlen(old));
	for (char **note = notes; *note; note++)
		if (g_str_has_prefix(*note, "file "))
			add_file(symbols, *note + strlen("file "));
	for (char **note = notes; *note; note++)
		add_note(&lessons, *note);
	g_hash_table_foreach(sites, add_site, lines);
	return g_strv_builder_end(lines);
}
