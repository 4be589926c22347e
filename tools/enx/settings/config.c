// SPDX-License-Identifier: MIT
#include "config.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include <enx/relaxations.h>
#include <enx/store.h>

#include "tools/common/input.h"
#include "core/calls/call-names.h"

#define MAX_SYSCALLS 8192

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
		.programs = g_ptr_array_new(),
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
	return ENX_UNKNOWN_CHILDREN;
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

const char *enx_config_name_types(enum enx_types types)
{
	static const char *const words[] = { ENX_TYPES_WORDS };

	return words[types];
}

static const char *set_types(struct enx_config *config, const char *word)
{
	for (int i = 0; i < ENX_TYPES_COUNT; i++) {
		if (!strcmp(word, enx_config_name_types(i))) {
			config->types = i;
			return NULL;
		}
	}
	return ENX_UNKNOWN_TYPES;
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

const char *enx_config_vet_path(const char *path)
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
	return *path ? enx_config_vet_path(path) : NULL;
}

static const char *set_mode(bool *audit, const char *word)
{
	*audit = !strcmp(word, "audit");
	return *audit || !strcmp(word, "enforce") ? NULL :
						    "expected enforce or audit";
}

static const char *set_accepted(struct enx_config *config, const char *list)
{
	g_auto(GStrv) words = g_strsplit_set(list, ", \t", 0);

	config->accepted = 0;
	for (char **word = words; *word; word++) {
		uint32_t bit = 0;

		for (int i = 0; i < ENX_RELAXATION_COUNT; i++)
			bit |= (uint32_t)!strcmp(*word, enx_relaxation_word(i))
			       << i;
		if (**word && !(bit & enx_relaxations_wide()))
			return "expected reasons as enx status gives them, such as jit or no-module";
		config->accepted |= bit;
	}
	return NULL;
}

const char *enx_config_set(struct enx_config *config, const char *key,
			   const char *value)
{
	g_autofree char *word = g_strstrip(g_ascii_strdown(value, -1));

	if (!strcmp(key, "mode"))
		return set_mode(&config->audit, word);
	if (!strcmp(key, "after-change"))
		return set_mode(&config->audit_after_change, word);
	if (!strcmp(key, "accept"))
		return set_accepted(config, word);
	if (!strcmp(key, "align-ids"))
		return set_flag(&config->align_ids, word);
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
	if (!strcmp(key, "types"))
		return set_types(config, word);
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
		return "unknown setting; there are mode, jit, switch-stacks, backend, no-new-privs, require-user, require-kernel, require-full, children, align-ids, checks, audit, types, syscalls, errno, mtd, profile, prepare, accept and after-change";
	g_ptr_array_add(config->prepare, g_strdup(value));
	return *value == '/' ? NULL : "expected an absolute path";
}

char *enx_config_key(const char *typed)
{
	return g_strdelimit(g_strstrip(g_ascii_strdown(typed, -1)), "_", '-');
}

char *enx_config_value(const char *typed)
{
	g_autofree char *value = g_strstrip(g_strdup(typed));
	size_t length = strlen(value);

	return length > 1 && strchr("\"'", *value) &&
			       value[length - 1] == *value ?
		       g_strndup(value + 1, length - 2) :
		       g_strdup(value);
}

const char *enx_config_replace(struct enx_config *config, const char *key,
			       const char *value)
{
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
		if (!*value || enx_config_vet_path(value))
			return *value ? enx_config_vet_path(value) : NULL;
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

	enx_for_each_allowance(
		at, config) if (!g_strv_contains((const char *const *)ids,
						 at->id)) *next++ =
		g_strdup(at->id);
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

char *enx_config_stamp(const char *path)
{
	g_autofree char *escaped = g_uri_escape_string(path, "/+@[]", false);
	struct enx_input input;
	char *stamp = NULL;

	if (!enx_input_open(&input, path))
		stamp = g_strdup_printf("%016" PRIx64 " %s",
					enx_input_digest(&input).low, escaped);
	enx_input_close(&input);
	return stamp;
}

char *enx_config_changed_file(const char *stamp)
{
	const char *space = strchr(stamp, ' ');
	g_autofree char *path =
		space ? g_uri_unescape_string(space + 1, NULL) : NULL;
	g_autofree char *now = path ? enx_config_stamp(path) : NULL;

	return path && g_strcmp0(now, stamp) ? g_strdup(path) : NULL;
}

bool enx_config_has_lapsed(const struct enx_config *config, const char *id)
{
	enx_for_each_allowance(at, config)
	{
		g_autofree char *changed =
			strcmp(at->id, id) != 0 ?
				NULL :
				enx_config_changed_file(at->file);

		if (changed)
			return true;
	}
	return false;
}
