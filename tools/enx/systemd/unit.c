// SPDX-License-Identifier: MIT
#include "unit.h"

#include <ini.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/message.h"
#include "tools/enx/base/files.h"
#include "tools/enx/base/places.h"
#include "tools/enx/base/profile.h"
#include "unit-words.h"

#define SUFFIX ".service"
#define MAX_NAME 255

static int stem_length(const char *name)
{
	return strlen(name) - strlen(SUFFIX);
}

bool enx_unit_is_template(const char *name)
{
	return strchr(name, '@') == name + stem_length(name) - 1;
}

bool enx_unit_covers(const char *wanted, const char *name)
{
	g_autofree char *template = name && g_str_has_suffix(name, SUFFIX) ?
					    enx_unit_template(name) :
					    NULL;

	return !g_strcmp0(name, wanted) || !g_strcmp0(template, wanted);
}

char *enx_unit_path(const char *directory, const char *name, const char *suffix)
{
	return g_strdup_printf("%s/%.*s%s", directory, stem_length(name), name,
			       suffix);
}

char *enx_unit_settings_path(const char *name)
{
	return enx_unit_path(ENX_SETTINGS_DIRECTORY, name, ".ini");
}

char *enx_unit_profile_path(const char *name)
{
	return enx_unit_path(ENX_SETTINGS_DIRECTORY, name, ENX_PROFILE_SUFFIX);
}

char *enx_unit_drop_in_path(const char *name)
{
	return g_strconcat(ENX_UNITS_DIRECTORY "/", name, ".d/" ENX_DROP_IN,
			   NULL);
}

bool enx_unit_is_enabled(const char *name)
{
	g_autofree char *path = enx_unit_drop_in_path(name);

	return !access(path, F_OK);
}

char *enx_unit_enabled_as(const char *name)
{
	g_autofree char *template = enx_unit_template(name);

	if (enx_unit_is_enabled(name))
		return g_strdup(name);
	return template && enx_unit_is_enabled(template) ? g_strdup(template) :
							   NULL;
}

static int templates_first(const void *left, const void *right)
{
	const char *a = *(char *const *)left, *b = *(char *const *)right;

	return enx_unit_is_template(b) - enx_unit_is_template(a) ?:
								   strcmp(a, b);
}

void enx_unit_sort(char **names)
{
	qsort(names, g_strv_length(names), sizeof(*names), templates_first);
}

char **enx_unit_list_enabled(void)
{
	char **names = enx_file_glob(ENX_UNITS_DIRECTORY "/*" SUFFIX
							 ".d/" ENX_DROP_IN);

	for (char **at = names; *at; at++) {
		const char *name = *at + sizeof(ENX_UNITS_DIRECTORY);

		(*at)[strlen(*at) - strlen(".d/" ENX_DROP_IN)] = '\0';
		memmove(*at, name, strlen(name) + 1);
	}
	return names;
}

char *enx_unit_program(char *const *words)
{
	const char *name = *words + strspn(*words, "@-:+!");

	return g_find_program_in_path(name) ?:
		       (*name == '/' && !access(name, F_OK) ? g_strdup(name) :
							      NULL);
}

/* An alias of an instance keeps the instance. */
static char *name_after(const char *file, const char *name)
{
	const char *real = basename(file), *instance = strchr(name, '@');
	g_autofree char *known =
		g_str_has_suffix(real, SUFFIX) ? enx_unit_file(real) : NULL;

	if (!known)
		return g_strdup(name);
	if (instance && enx_unit_is_template(real))
		return g_strdup_printf("%.*s%s", stem_length(real) - 1, real,
				       instance);
	return g_strdup(real);
}

static void add_command(struct enx_unit *unit, GPtrArray *commands,
			char **words)
{
	const char *instance = strchr(unit->name, '@');
	g_autofree char *text =
		instance ? g_strndup(instance + 1, stem_length(instance + 1)) :
			   NULL;
	GString *program = g_string_new(*words);

	if (text && *text) {
		g_string_replace(program, "%i", text, 0);
		g_string_replace(program, "%I", g_strdelimit(text, "-", '/'),
				 0);
	}
	words = g_strdupv(words);
	g_free(*words);
	*words = g_string_free(program, false);
	g_ptr_array_add(commands, words);
}

/* True if that replaces LD_PRELOAD. */
static bool set_variables(struct enx_unit *unit, char **words)
{
	bool sets_preload = !words;

	if (!words)
		g_clear_pointer(&unit->environment, g_strfreev);
	for (; words && *words; words++) {
		char *value = *words;
		const char *name = strsep(&value, "=");

		sets_preload |= value && !strcmp(name, "LD_PRELOAD");
		if (value)
			unit->environment = g_environ_setenv(unit->environment,
							     name, value, true);
	}
	return sets_preload;
}

/* An empty value empties the list. */
static void add_words(GPtrArray *list, char **words)
{
	if (!words)
		g_ptr_array_set_size(list, 0);
	for (; words && *words; words++)
		g_ptr_array_add(list, g_strdup(*words));
}

static bool is_no(const char *value)
{
	static const char *const words[] = { "no",  "n", "false", "f",
					     "off", "0", NULL };
	g_autofree char *word = g_ascii_strdown(value, -1);

	return g_strv_contains(words, word);
}

struct reading {
	struct enx_unit *unit;
	bool sets_preload;
};

static int read_setting(void *context, const char *section, const char *key,
			const char *value)
{
	struct reading *reading = context;
	struct enx_unit *unit = reading->unit;
	g_auto(GStrv) words = enx_unit_words(value);

	(void)section;
	if (!strcmp(key, "Type"))
		unit->oneshot = !strcmp(value, "oneshot");
	else if (!strcmp(key, "DefaultDependencies"))
		unit->early = is_no(value);
	else if (!strcmp(key, "StandardInput"))
		unit->on_socket = !strcmp(value, "socket");
	else if (!strcmp(key, "RootDirectory"))
		unit->root_directory = words ? g_strdup(value) : NULL;
	else if (!strcmp(key, "RootImage"))
		unit->has_root_image = words;
	else if (!strcmp(key, "BindPaths") || !strcmp(key, "BindReadOnlyPaths"))
		add_words(unit->bound, words);
	else if (!strcmp(key, "UnsetEnvironment"))
		add_words(unit->unset, words);
	else if (!strcmp(key, "Environment"))
		reading->sets_preload |= set_variables(unit, words);
	else if (words && !strcmp(key, "ExecStart"))
		add_command(unit, unit->starts, words);
	else if (!strcmp(key, "ExecStart"))
		g_ptr_array_set_size(unit->starts, 0);
	else if (words && g_str_has_prefix(key, "Exec") && !strstr(key, "Path"))
		add_command(unit, unit->helpers, words);
	else if (!strcmp(key, "PartOf"))
		add_words(unit->part_of, words);
	return true;
}

/* True if the file replaces LD_PRELOAD. */
static bool read_file(struct enx_unit *unit, const char *path)
{
	struct reading reading = { unit, false };
	g_auto(GStrv) lines = enx_file_lines("%s", path);
	g_autoptr(GString) text = g_string_new(NULL);

	/* Lines that go on in the next are systemd's own addition to INI. */
	for (char **line = lines; *line; line++) {
		if (*g_strstrip(*line) && strchr("#;", **line))
			continue;
		g_string_append_printf(text, "%s\n", *line);
		if (g_str_has_suffix(text->str, "\\\n"))
			g_string_append_c(
				g_string_truncate(text, text->len - 2), ' ');
	}
	ini_use_stack = ini_allow_multiline = ini_allow_inline_comments =
		ini_stop_on_first_error = false;
	ini_initial_alloc = ini_max_line = text->len + 3;
	ini_parse_string(text->str, read_setting, &reading);
	return reading.sets_preload;
}

/* enx's own is left out. One that sorts after it has the last word. */
static void read_drop_ins(struct enx_unit *unit)
{
	g_auto(GStrv) paths = enx_unit_drop_ins(unit->name);

	for (char **path = paths; *path; path++) {
		int order = strcmp(basename(*path), ENX_DROP_IN);

		if (order && read_file(unit, *path) && order > 0)
			unit->overriding = g_strdup(*path);
	}
}

static struct enx_unit *load(const char *name, const char *file)
{
	struct enx_unit *unit = g_new0(struct enx_unit, 1);

	unit->name = file ? name_after(file, name) : g_strdup(name);
	unit->starts = g_ptr_array_new();
	unit->helpers = g_ptr_array_new();
	unit->part_of = g_ptr_array_new();
	unit->bound = g_ptr_array_new();
	unit->unset = g_ptr_array_new();
	if (file) {
		read_file(unit, file);
		read_drop_ins(unit);
	}
	return unit;
}

/* Such a unit runs /bin/true, and the daemons are its template's instances. */
static struct enx_unit *find_grouped(const struct enx_unit *unit)
{
	g_autofree char *name = g_strdup_printf(
		"%.*s@" SUFFIX, stem_length(unit->name), unit->name);
	g_autofree char *file = unit->oneshot && !strchr(unit->name, '@') ?
					enx_unit_file(name) :
					NULL;
	struct enx_unit *template = file ? load(name, file) : NULL;

	return template && g_ptr_array_find_with_equal_func(template->part_of,
							    unit->name,
							    g_str_equal, NULL) ?
		       template :
		       NULL;
}

static const char *find_fault(const char *name, const char *file)
{
	struct stat st;

	if (enx_unit_is_enabled(name))
		return NULL;
	if (!file)
		return "no such unit; systemctl list-unit-files --type=service names them";
	if (stat(file, &st) || !S_ISREG(st.st_mode) || !st.st_size)
		return "the unit is masked; run systemctl unmask first";
	return NULL;
}

static struct enx_unit *find(const char *given, const char **why)
{
	g_autofree char *name = g_strconcat(
		given, g_str_has_suffix(given, SUFFIX) ? "" : SUFFIX, NULL);
	g_autofree char *file = NULL;
	struct enx_unit *unit;
	const char *fault;

	if (g_regex_match_simple(
		    "\\.(socket|timer|target|path|mount|slice|scope)$", given,
		    G_REGEX_RAW, 0))
		fault = "only services can be protected; name the service that it starts";
	else if (strlen(name) > MAX_NAME ||
		 !g_regex_match_simple(
			 "^[A-Za-z0-9_\\\\][A-Za-z0-9_\\\\:.@-]*\\.service\\z",
			 name, G_REGEX_RAW, 0))
		fault = "not the name of a unit; systemctl list-unit-files --type=service names them";
	else
		fault = find_fault(name, file = enx_unit_file(name));
	*why = fault;
	if (fault)
		return NULL;
	unit = load(name, file);
	return find_grouped(unit) ?: unit;
}

struct enx_unit *enx_unit_find(const char *given)
{
	const char *fault;

	return find(given, &fault);
}

struct enx_unit *enx_unit_open(const char *given)
{
	const char *fault;
	struct enx_unit *unit = find(given, &fault);

	if (!unit)
		enx_complain(given, "%s", fault);
	return unit;
}
