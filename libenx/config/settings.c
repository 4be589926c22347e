// SPDX-License-Identifier: MIT
#include "settings.h"

#include <errno.h>
#include <string.h>
#include <sys/auxv.h>

#include <enx/store.h>

#include "core/calls/call-names.h"
#include "libenx/base/message.h"
#include "libenx/base/path.h"
#include "libenx/base/read-only.h"
#include "libenx/base/variable.h"
#include "per-program.h"

struct variable {
	const char *name, *value;
};

struct word {
	const char *start, *end;
};

static const struct {
	const char *name;
	uint32_t bit;
} checks[] = {
#define X(word, bit) { word, bit },
	ENX_CHECK_WORDS(X)
#undef X
};

static struct enx_settings current ENX_FIXED_LARGE;

static struct variable find(char **environment, const char *name)
{
	return (struct variable){ name,
				  enx_variable(enx_per_program(), name)	  ?:
					  enx_variable(environment, name) ?:
									    "" };
}

static _Noreturn void refuse(struct variable variable, const char *why)
{
	enx_message_fatal(variable.name, variable.value, why);
}

static bool is_separator(char c)
{
	return c == ',' || c == ' ' || (c >= '\t' && c <= '\r');
}

/* Empty at the end of the text. */
static struct word next_word(const char *text)
{
	struct word word;

	while (is_separator(*text))
		text++;
	word.start = text;
	while (*text && !is_separator(*text))
		text++;
	word.end = text;
	return word;
}

static char to_lower(char c)
{
	return c >= 'A' && c <= 'Z' ? c + 'a' - 'A' : c;
}

static bool word_is(struct word word, const char *name)
{
	for (const char *at = word.start; at < word.end; at++, name++)
		if (to_lower(*at) != to_lower(*name))
			return false;
	return !*name;
}

static uint32_t check_bit(struct variable variable, struct word word)
{
	for (size_t i = 0; i < sizeof(checks) / sizeof(*checks); i++)
		if (word_is(word, checks[i].name))
			return checks[i].bit;
	refuse(variable, ENX_UNKNOWN_CHECK);
}

static uint32_t read_checks(struct variable variable)
{
	uint32_t enabled = ENX_CHECKS_DEFAULT;

	for (struct word word = next_word(variable.value); *word.start;
	     word = next_word(word.end)) {
		char sign = *word.start++;
		uint32_t bit;

		if (sign != '+' && sign != '-')
			refuse(variable, "each check needs a + or a -");
		bit = check_bit(variable, word);
		enabled = sign == '+' ? enabled | bit : enabled & ~bit;
	}
	return enabled;
}

static uint32_t read_audit(struct variable variable)
{
	uint32_t audit = 0;

	for (struct word word = next_word(variable.value); *word.start;
	     word = next_word(word.end))
		audit |= check_bit(variable, word);
	return audit;
}

/* Gives its place among `words`, or 0 if the variable is empty. */
static int read_word(struct variable variable, const char *const *words,
		     int count, const char *expected)
{
	struct word word = next_word(variable.value);

	for (int i = 0; i < count; i++)
		if (!*word.start ||
		    (word_is(word, words[i]) && !*next_word(word.end).start))
			return i;
	refuse(variable, expected);
}

static bool read_flag(struct variable variable)
{
	static const char *const words[] = { ENX_FLAG_WORDS };

	return read_word(variable, words, ENX_FLAG_WORD_COUNT,
			 ENX_UNKNOWN_FLAG) %
	       2;
}

static bool read_audit_mode(struct variable variable)
{
	static const char *const words[] = { "enforce", "audit" };

	return read_word(variable, words, 2, "expected enforce or audit");
}

static void read_required(struct enx_settings *settings,
			  struct variable variable)
{
	static const char *const words[] = { "", "user", "kernel", "full" };
	int level = read_word(variable, words, 4, ENX_UNKNOWN_REQUIREMENT);

	settings->require_user = level == 1;
	settings->require_kernel = level >= 2;
	settings->require_full = level == 3;
}

static enum enx_children read_children(struct variable variable)
{
	static const char *const words[] = { ENX_CHILDREN_WORDS };

	return read_word(variable, words, ENX_CHILDREN_COUNT,
			 ENX_UNKNOWN_CHILDREN);
}

static enum enx_types read_types(struct variable variable)
{
	static const char *const words[] = { ENX_TYPES_WORDS };

	return read_word(variable, words, ENX_TYPES_COUNT, ENX_UNKNOWN_TYPES);
}

static void read_backend(struct enx_settings *settings,
			 struct variable variable)
{
	static const char *const words[] = { ENX_BACKEND_WORDS };
	enum enx_backend_kind weakest =
		settings->require_kernel ? ENX_BACKEND_MODULE :
		settings->require_user	 ? ENX_BACKEND_USER :
					   ENX_BACKEND_WRAPPERS;

	settings->backend = read_word(variable, words, ENX_BACKEND_COUNT,
				      ENX_UNKNOWN_BACKEND);
	if (settings->backend > weakest)
		refuse(variable, "ENX_REQUIRE asks for a stronger one");
}

static uint64_t read_id(struct variable variable, struct word word)
{
	bool sound = word.end - word.start == ENX_ID_DIGITS;
	uint64_t id = 0;

	for (const char *at = word.start; sound && at < word.end; at++) {
		sound = enx_text_digit(*at) >= 0;
		id = id << 4 | (enx_text_digit(*at) & 15);
	}
	if (!sound)
		refuse(variable,
		       "expected the 16 digits after id= in a report");
	return id;
}

static void read_allowed(struct enx_settings *settings,
			 struct variable variable)
{
	for (struct word word = next_word(variable.value); *word.start;
	     word = next_word(word.end)) {
		if (settings->allowed_count == ENX_MAX_ALLOWED)
			refuse(variable,
			       "more than 256 IDs; drop those that have lapsed");
		settings->allowed[settings->allowed_count++] =
			read_id(variable, word);
	}
}

static void read_calls(struct enx_narrowing *calls, struct variable variable,
		       __typeof__(enx_narrowing_apply) *apply)
{
	for (struct word word = next_word(variable.value); *word.start;
	     word = next_word(word.end)) {
		const char *fault =
			apply(calls, word.start, word.end - word.start);

		if (fault)
			refuse(variable, fault);
	}
}

static uint32_t read_errno(struct variable variable)
{
	static const struct enx_errno_alias aliases[] = { ENX_ERRNO_ALIASES };
	struct word word = next_word(variable.value);

	if (*next_word(word.end).start)
		refuse(variable, ENX_UNKNOWN_ERRNO);
	if (!*word.start || word_is(word, "kill"))
		return 0;
	for (int error = 1; error < ENX_MAX_ERRNO; error++)
		if (word_is(word, strerrorname_np(error) ?: ""))
			return error;
	for (size_t i = 0; i < sizeof(aliases) / sizeof(*aliases); i++)
		if (word_is(word, aliases[i].name))
			return aliases[i].error;
	refuse(variable, ENX_UNKNOWN_ERRNO);
}

static bool read_path(struct variable variable, char path[PATH_MAX])
{
	char *end = path;

	if (!*next_word(variable.value).start)
		return false;
	if (!enx_path_join(path, variable.value, ""))
		refuse(variable, "the path is too long; name a shorter one");
	/* From a file of variables that was saved with CRLF. */
	while (end[1])
		end++;
	if (*end == '\r')
		*end = '\0';
	return true;
}

static void read_store(struct enx_settings *settings, char **environment)
{
	struct variable named = find(environment, "ENX_STORE");
	const char *cache = find(environment, "XDG_CACHE_HOME").value;
	const char *home = find(environment, "HOME").value;
	char *store = settings->store;

	settings->store_named = read_path(named, store);
	if (settings->store_named)
		return;
	if (!getauxval(AT_EUID))
		enx_path_join(store, ENX_STORE_SYSTEM, "");
	else if (*cache == '/')
		enx_path_join(store, cache, "/enx");
	else if (*home == '/')
		enx_path_join(store, home, "/.cache/enx");
}

void enx_settings_start(char **environment)
{
	struct enx_settings *settings = &current;

	/* Whoever starts a setuid program has no say in how it is protected. */
	if (getauxval(AT_SECURE))
		environment = NULL;

	enx_per_program_start(find(environment, "ENX_PER_PROGRAM").value,
			      &settings->per_program, &settings->program);
	settings->checks = read_checks(find(environment, "ENX_CHECKS"));
	if (settings->checks & ENX_CHECK_MTD &&
	    !(settings->checks & ENX_CHECK_NONCE))
		refuse(find(environment, "ENX_CHECKS"), ENX_MTD_NEEDS_NONCE);
	settings->audit = read_audit(find(environment, "ENX_AUDIT"));
	if (read_audit_mode(find(environment, "ENX_MODE")))
		settings->audit = ENX_CHECKS_ALL;
	enx_settings_widen(read_flag(find(environment, "ENX_JIT")),
			   read_flag(find(environment, "ENX_SWITCH_STACKS")));
	read_required(settings, find(environment, "ENX_REQUIRE"));
	read_backend(settings, find(environment, "ENX_BACKEND"));
	settings->no_new_privs =
		read_flag(find(environment, "ENX_NO_NEW_PRIVS"));
	settings->children = read_children(find(environment, "ENX_CHILDREN"));
	settings->align_ids = read_flag(find(environment, "ENX_ALIGN_IDS"));
	settings->types = read_types(find(environment, "ENX_TYPES"));
	read_allowed(settings, find(environment, "ENX_ALLOW"));
	read_calls(&settings->narrowing, find(environment, "ENX_SYSCALLS"),
		   enx_narrowing_apply);
	read_calls(&settings->picks, find(environment, "ENX_MTD"),
		   enx_picks_apply);
	settings->narrowing.error = read_errno(find(environment, "ENX_ERRNO"));
	read_store(settings, environment);
	read_path(find(environment, "ENX_PROFILE"), settings->profile);
	read_path(find(environment, "ENX_LEARN"), settings->learn);
}

void enx_settings_widen(bool jit, bool switches)
{
	current.jit |= jit;
	current.switches = !current.jit && (current.switches || switches);
}

const struct enx_settings *enx_settings(void)
{
	return &current;
}
