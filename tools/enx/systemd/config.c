// SPDX-License-Identifier: MIT
#include "config.h"

#include <errno.h>
#include <ini.h>
#include <inttypes.h>
#include <string.h>

#include <enx/store.h>

#include "tools/common/message.h"
#include "tools/common/input.h"
#include "tools/enx/base/files.h"
#include "unit.h"
#include "core/calls/call-names.h"

#define MAX_FILE (1 << 20)
#define MAX_SYSCALLS 8192

#define for_each_allowance(at, config)                                         \
	for (struct enx_allowance * (at) = (void *)(config)->allowances->data; \
	     (at) &&                                                           \
	     (at) < &g_array_index((config)->allowances, struct enx_allowance, \
				   (config)->allowances->len);                 \
	     (at)++)

static const struct {
	const char *word;
	uint32_t bit;
} known_checks[] = {
#define X(word, bit) { word, bit },
	ENX_CHECK_WORDS(X)
#undef X
};

static const char *const children_words[] = { ENX_CHILDREN_WORDS };
static const char *const backend_words[] = { ENX_BACKEND_WORDS };

void enx_config_init(struct enx_config *config)
{
	*config = (struct enx_config){
		.checks = ENX_CHECKS_DEFAULT,
		.children = ENX_CHILDREN_INHERIT,
		.syscalls = "",
		.mtd = "",
		.profile = "",
		.prepare = g_ptr_array_new(),
		.allowances =
			g_array_new(false, false, sizeof(struct enx_allowance)),
	};
}

static const char *set_flag(bool *flag, const char *word)
{
	static const char *const words[] = { ENX_FLAG_WORDS };

	for (int i = 0; i < ENX_FLAG_WORD_COUNT; i++) {
		*flag = i % 2;
		if (!strcmp(word, words[i]))
			return NULL;
	}
	return ENX_UNKNOWN_FLAG;
}

static const char *set_checks(uint32_t *checks, const char *list, bool signs)
{
	g_auto(GStrv) words = g_strsplit_set(list, ", \t", 0);

	for (char **word = words; *word; word++) {
		size_t i = 0;

		if (!**word)
			continue;
		if (signs && !strchr("+-", **word))
			return "each check needs a + or a -";
		while (strcmp(*word + signs, known_checks[i].word) != 0)
			if (++i == G_N_ELEMENTS(known_checks))
				return ENX_UNKNOWN_CHECK;
		*checks = **word == '-' ? *checks & ~known_checks[i].bit :
					  *checks | known_checks[i].bit;
	}
	return signs && *checks & ENX_CHECK_MTD &&
			       !(*checks & ENX_CHECK_NONCE) ?
		       ENX_MTD_NEEDS_NONCE :
		       NULL;
}

static const char *set_children(struct enx_config *config, const char *word)
{
	for (int i = ENX_CHILDREN_NONE; i < ENX_CHILDREN_COUNT; i++) {
		if (!strcmp(word, children_words[i])) {
			config->children = i;
			return NULL;
		}
	}
	return "expected none, inherit or all";
}

static const char *set_backend(struct enx_config *config, const char *word)
{
	for (int i = 0; i < ENX_BACKEND_COUNT; i++) {
		if (!strcmp(word, backend_words[i])) {
			config->backend = i;
			return NULL;
		}
	}
	return ENX_UNKNOWN_BACKEND;
}

/* `all_words` gets the list's too. */
static const char *add_calls(struct enx_narrowing *calls, char **all_words,
			     const char *list,
			     __typeof__(enx_narrowing_apply) *apply)
{
	g_auto(GStrv) words = g_strsplit_set(list, ", \t", 0);
	GString *all = g_string_new(*all_words);
	const char *fault = NULL;

	for (char **word = words; *word && !fault; word++) {
		if (!**word)
			continue;
		fault = apply(calls, *word, strlen(*word));
		g_string_append_printf(all, "%s%s", all->len ? "," : "", *word);
		if (all->len > MAX_SYSCALLS)
			fault = "the list passes 8 KiB; name groups instead";
	}
	*all_words = g_string_free(all, false);
	return fault;
}

static const char *set_errno(struct enx_config *config, const char *word)
{
	static const struct enx_errno_alias aliases[] = { ENX_ERRNO_ALIASES };

	config->narrowing.error = 0;
	for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++)
		if (!g_ascii_strcasecmp(word, aliases[i].name))
			config->narrowing.error = aliases[i].error;
	for (int error = 1; error < ENX_MAX_ERRNO; error++)
		if (strerrorname_np(error) &&
		    !g_ascii_strcasecmp(word, strerrorname_np(error)))
			config->narrowing.error = error;
	return config->narrowing.error || !strcmp(word, "kill") ?
		       NULL :
		       ENX_UNKNOWN_ERRNO;
}

static const char *vet_path(const char *path)
{
	if (*path != '/')
		return "expected an absolute path";
	return g_regex_match_simple("[[:cntrl:]]|\\s([#;]|$)", path,
				    G_REGEX_RAW, 0) ?
		       "a settings file cannot hold that path; rename it" :
		       NULL;
}

static const char *set_profile(struct enx_config *config, const char *path)
{
	config->profile = g_strdup(path);
	return *path ? vet_path(path) : NULL;
}

const char *enx_config_set(struct enx_config *config, const char *key,
			   const char *value)
{
	g_autofree char *word = g_strstrip(g_ascii_strdown(value, -1));

	if (!strcmp(key, "mode")) {
		config->audit = !strcmp(word, "audit");
		return config->audit || !strcmp(word, "enforce") ?
			       NULL :
			       "expected enforce or audit";
	}
	if (!strcmp(key, "jit"))
		return set_flag(&config->jit, word);
	if (!strcmp(key, "switch-stacks"))
		return set_flag(&config->switches, word);
	if (!strcmp(key, "require-kernel"))
		return set_flag(&config->require_kernel, word);
	if (!strcmp(key, "require-full"))
		return set_flag(&config->require_full, word);
	if (!strcmp(key, "require-user"))
		return set_flag(&config->require_user, word);
	if (!strcmp(key, "no-new-privs"))
		return set_flag(&config->no_new_privs, word);
	if (!strcmp(key, "backend"))
		return set_backend(config, word);
	if (!strcmp(key, "checks"))
		return set_checks(&config->checks, word, true);
	if (!strcmp(key, "audit"))
		return set_checks(&config->audited, word, false);
	if (!strcmp(key, "children"))
		return set_children(config, word);
	if (!strcmp(key, "syscalls"))
		return add_calls(&config->narrowing, &config->syscalls, word,
				 enx_narrowing_apply);
	if (!strcmp(key, "mtd"))
		return add_calls(&config->picks, &config->mtd, word,
				 enx_picks_apply);
	if (!strcmp(key, "errno"))
		return set_errno(config, word);
	if (!strcmp(key, "profile"))
		return set_profile(config, value);
	if (strcmp(key, "prepare") != 0)
		return "unknown setting; there are mode, jit, switch-stacks, backend, no-new-privs, require-user, require-kernel, require-full, children, checks, audit, syscalls, errno, mtd, profile and prepare";
	g_ptr_array_add(config->prepare, g_strdup(value));
	return vet_path(value);
}

static char *unquote(const char *value)
{
	size_t length = strlen(value);

	return length > 1 && strchr("\"'", *value) &&
			       value[length - 1] == *value ?
		       g_strndup(value + 1, length - 2) :
		       g_strdup(value);
}

const char *enx_config_replace(struct enx_config *config, const char *setting)
{
	g_auto(GStrv) sides = g_strsplit(setting, "=", 2);
	g_autofree char *key = NULL, *value = NULL;

	if (!*sides || !sides[1])
		return "expected KEY=VALUE";
	key = g_strdelimit(g_strstrip(g_ascii_strdown(*sides, -1)), "_", '-');
	value = unquote(g_strstrip(sides[1]));
	if (!strcmp(key, "checks")) {
		config->checks = ENX_CHECKS_DEFAULT;
	} else if (!strcmp(key, "audit")) {
		config->audited = 0;
	} else if (!strcmp(key, "syscalls")) {
		config->syscalls = "";
		config->narrowing = (struct enx_narrowing){
			.error = config->narrowing.error
		};
	} else if (!strcmp(key, "mtd")) {
		config->mtd = "";
		config->picks = (struct enx_narrowing){ 0 };
	} else if (!strcmp(key, "prepare")) {
		g_ptr_array_set_size(config->prepare, 0);
		if (!*value)
			return NULL;
	}
	return enx_config_set(config, key, value);
}

const char *enx_config_conflict(const struct enx_config *config)
{
	const char *reduced = enx_settings_reduce(
		config->jit, config->switches, config->checks,
		config->audit ? ENX_CHECKS_ALL : config->audited);

	if ((enx_config_needs_module(config) &&
	     config->backend > ENX_BACKEND_MODULE) ||
	    (config->require_user && config->backend > ENX_BACKEND_USER))
		return "a stronger back end is required than `backend` names; drop one of the two";
	return config->require_full && reduced ?
		       g_strconcat("require-full is set, but ", reduced, NULL) :
		       NULL;
}

char **enx_config_allowed_ids(const struct enx_config *config)
{
	char **ids = g_new0(char *, config->allowances->len + 1), **next = ids;

	for_each_allowance(at, config)
		if (!g_strv_contains((const char *const *)ids, at->id))
			*next++ = g_strdup(at->id);
	return ids;
}

const char *enx_config_allow(struct enx_config *config, const char *id,
			     const char *file)
{
	g_auto(GStrv) ids = NULL;

	if (strlen(id) != ENX_ID_DIGITS ||
	    id[strspn(id, "0123456789abcdefABCDEF")])
		return "expected an ID of 16 digits, as enx log prints it";
	g_array_append_vals(config->allowances,
			    &(struct enx_allowance){ g_ascii_strdown(id, -1),
						     g_strdup(file) },
			    1);
	if (config->allowances->len <= ENX_MAX_ALLOWED)
		return NULL;
	ids = enx_config_allowed_ids(config);
	return g_strv_length(ids) > ENX_MAX_ALLOWED ||
			       config->allowances->len > 4 * ENX_MAX_ALLOWED ?
		       "more than 256 IDs; remove those that have lapsed" :
		       NULL;
}

struct reading {
	struct enx_config *config;
	GHashTable *seen;
	char *fault;
};

static int read_setting(void *context, const char *section, const char *name,
			const char *written)
{
	g_autofree char *value = unquote(written);
	g_autofree char *part = g_strstrip(g_ascii_strdown(section, -1));
	g_autofree char *key =
		g_strdelimit(g_ascii_strdown(name, -1), "_", '-');
	struct reading *reading = context;
	const char *fault;

	if (!strcmp(part, "allow"))
		fault = enx_config_allow(reading->config, key, value);
	else if (*part && strcmp(part, "enx") != 0)
		fault = "unknown section; there are [enx] and [allow]";
	else if (strcmp(key, "prepare") != 0 && strcmp(key, "syscalls") != 0 &&
		 !g_hash_table_add(reading->seen, g_strdup(key)))
		fault = "it is set twice; remove one line";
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
	struct reading reading = { config, seen, NULL };
	int line;

	ini_use_stack = ini_allow_multiline = false;
	ini_allow_inline_comments = ini_stop_on_first_error = true;
	ini_inline_comment_prefixes = "#;";
	ini_initial_alloc = ini_max_line = strlen(text) + 3;
	line = ini_parse_string(text, read_setting, &reading);
	if (!line && enx_config_conflict(config))
		return g_strdup(enx_config_conflict(config));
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

char *enx_config_name_checks(uint32_t checks, const char *sign)
{
	GString *list = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(known_checks); i++)
		if (checks & known_checks[i].bit)
			g_string_append_printf(list, "%s%s%s",
					       list->len ? "," : "", sign,
					       known_checks[i].word);
	return g_string_free(list, false);
}

char *enx_config_name_changes(const struct enx_config *config)
{
	g_autofree char *dropped = enx_config_name_checks(
		ENX_CHECKS_DEFAULT & ~config->checks, "-");
	g_autofree char *added = enx_config_name_checks(
		config->checks & ~ENX_CHECKS_DEFAULT, "+");

	return g_strconcat(dropped, *dropped && *added ? "," : "", added, NULL);
}

const char *enx_config_name_errno(const struct enx_config *config)
{
	return config->narrowing.error ?
		       strerrorname_np((int)config->narrowing.error) :
		       "";
}

const char *enx_config_name_children(enum enx_children children)
{
	return children < ENX_CHILDREN_COUNT ? children_words[children] : "";
}

const char *enx_config_name_backend(enum enx_backend_kind backend)
{
	return backend_words[backend];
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
		children_words[config->children]);
	if (config->switches)
		g_string_append(text, "switch-stacks = yes\n");
	if (config->require_full)
		g_string_append(text, "require-full = yes\n");
	if (config->require_user)
		g_string_append(text, "require-user = yes\n");
	if (config->backend)
		g_string_append_printf(text, "backend = %s\n",
				       backend_words[config->backend]);
	if (config->no_new_privs)
		g_string_append(text, "no-new-privs = yes\n");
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
	if (config->allowances->len)
		g_string_append(text, "\n[allow]\n");
	for_each_allowance(at, config)
		g_string_append_printf(text, "%s = %s\n", at->id, at->file);
	return enx_file_sign(text->str);
}

char *enx_config_stamp(const char *path)
{
	g_autofree char *escaped = g_uri_escape_string(path, "/+@[]", false);
	struct enx_input input;
	char *stamp = NULL;

	if (!enx_input_open(&input, path))
		stamp = g_strdup_printf(
			"%016" PRIx64 " %s",
			enx_digest_content(input.data, input.size).low,
			escaped);
	enx_input_close(&input);
	return stamp;
}

static bool has_changed(const char *stamp)
{
	const char *space = strchr(stamp, ' ');
	g_autofree char *path =
		space ? g_uri_unescape_string(space + 1, NULL) : NULL;
	g_autofree char *now = path ? enx_config_stamp(path) : NULL;

	return path && g_strcmp0(now, stamp);
}

bool enx_config_has_lapsed(const struct enx_config *config, const char *id)
{
	for_each_allowance(at, config)
		if (!strcmp(at->id, id) && has_changed(at->file))
			return true;
	return false;
}
