// SPDX-License-Identifier: MIT
#include "profile-text.h"
#include "core/calls/call-names.h"

#include <linux/limits.h>

#include <enx/calls.h>
#include <enx/store.h>
#include <enx/text.h>

#define FILE_DIGITS 8
#define NAME_SIZE 256
#define SYMBOL_SIZE 4096

struct span {
	const char *start, *end;
};

uint32_t enx_profile_digest(const char *text, size_t size)
{
	return (uint32_t)XXH3_64bits(text, size) | 1;
}

uint64_t enx_profile_edge_key(uint32_t caller, uint64_t site, uint32_t callee,
			      uint64_t function)
{
	const uint64_t words[] = { (uint64_t)caller << 32 | callee, site,
				   function };

	return XXH3_64bits(words, sizeof(words)) | 1;
}

uint64_t enx_profile_step_key(uint32_t program, uint32_t state, uint32_t number)
{
	return enx_profile_edge_key(program, ~(uint64_t)state, 0, number);
}

uint64_t enx_profile_detour_key(const struct enx_detour *detour)
{
	const uint64_t words[] = { detour->name,
				   (uint64_t)detour->target_file << 32 |
					   detour->hook_file,
				   detour->target, detour->hook };

	return XXH3_64bits(words, sizeof(words)) | 1;
}

uint64_t enx_profile_file_key(uint32_t file)
{
	return (uint64_t)file << 2 | 2;
}

uint64_t enx_profile_name_key(const char *name)
{
	return (uint64_t)enx_map_name(name) << 2;
}

bool enx_profile_lists(const char *paths, uint32_t size, const char *path)
{
	for (const char *at = paths; at < paths + size; at++) {
		const char *rest = path;

		for (; *at && *at == *rest; at++)
			rest++;
		if (*at == *rest)
			return true;
		while (*at)
			at++;
	}
	return false;
}

static bool is_space(char c)
{
	return c == ' ' || c == '\t';
}

static char to_lower(char c)
{
	return c >= 'A' && c <= 'Z' ? c + 'a' - 'A' : c;
}

/* Without its comment and outer spaces. */
static struct span next_line(struct span *text)
{
	struct span line = { text->start, text->start };
	const char *at = text->start;
	bool comment = false;

	for (; at < text->end && *at != '\n' && *at != '\r'; at++) {
		comment |=
			*at == '#' && (at == text->start || is_space(at[-1]));
		if (comment || is_space(*at))
			continue;
		if (line.start == line.end)
			line.start = at;
		line.end = at + 1;
	}
	if (text->end - at > 1 && at[0] == '\r' && at[1] == '\n')
		at++;
	text->start = at + (at < text->end);
	return line;
}

static struct span next_word(struct span *line)
{
	struct span word = { line->start, line->start };

	while (word.end < line->end && !is_space(*word.end))
		word.end++;
	for (line->start = word.end;
	     line->start < line->end && is_space(*line->start);)
		line->start++;
	return word;
}

/* Takes `prefix` off the span, if it starts so in any letter case. */
static bool take(struct span *span, const char *prefix)
{
	const char *at = span->start;

	while (*prefix)
		if (at == span->end || to_lower(*at++) != *prefix++)
			return false;
	span->start = at;
	return true;
}

static bool is(struct span span, const char *word)
{
	return take(&span, word) && span.start == span.end;
}

static bool take_hex(struct span *span, int least, int most, uint64_t *value)
{
	int count = 0;

	for (*value = 0; count < most && span->start < span->end;
	     count++, span->start++) {
		int digit = enx_text_digit(*span->start);

		if (digit < 0)
			break;
		*value = *value << 4 | digit;
	}
	return count >= least;
}

/* Gives the size with its NUL, or 0 if it does not fit or is unsound. */
static size_t unescape(struct span span, char *to, size_t room)
{
	size_t size = 0;

	while (span.start < span.end && size + 1 < room) {
		uint64_t byte = (uint8_t)*span.start++;

		if (byte == '\\' && (!take(&span, "x") ||
				     !take_hex(&span, 2, 2, &byte) || !byte))
			return 0;
		to[size++] = (char)byte;
	}
	to[size] = '\0';
	return size && span.start == span.end ? size + 1 : 0;
}

static void add(struct enx_profile_text *profile, uint64_t key)
{
	profile->key_count++;
	if (profile->add)
		profile->add(profile->context, key);
}

/* Takes NAME@DIGITS off a word. */
static bool take_file(struct span *word, char name[NAME_SIZE], uint64_t *file)
{
	const char *at = word->end;

	while (at > word->start && at[-1] != '@')
		at--;
	if (at == word->start ||
	    !unescape((struct span){ word->start, at - 1 }, name, NAME_SIZE))
		return false;
	word->start = at;
	return take_hex(word, FILE_DIGITS, FILE_DIGITS, file);
}

static const char *read_object(struct enx_profile_text *profile,
			       struct span line)
{
	char name[NAME_SIZE];
	uint64_t file;

	if (!take_file(&line, name, &file) || line.start < line.end)
		return "expected object NAME@DIGEST, with 8 digits";
	add(profile, enx_profile_file_key(file));
	add(profile, enx_profile_name_key(name));
	return NULL;
}

static bool read_place(struct span word, uint64_t *file, uint64_t *address)
{
	char name[NAME_SIZE];

	return take_file(&word, name, file) && take(&word, "+0x") &&
	       take_hex(&word, 1, 16, address) && word.start == word.end;
}

static const char *read_edge(struct enx_profile_text *profile, struct span line)
{
	uint64_t caller, site, callee, function;

	if (!read_place(next_word(&line), &caller, &site) ||
	    !read_place(next_word(&line), &callee, &function) ||
	    line.start < line.end)
		return "expected edge NAME@DIGEST+0xSITE NAME@DIGEST+0xFUNCTION";
	add(profile, enx_profile_edge_key(caller, site, callee, function));
	return NULL;
}

static bool read_target(struct span word, struct enx_detour *detour)
{
	char name[SYMBOL_SIZE];
	uint64_t file;

	if (read_place(word, &file, &detour->target)) {
		detour->target_file = file;
		return true;
	}
	for (const char *at = word.start; at < word.end; at++)
		if (*at == '@')
			return false;
	if (!unescape(word, name, sizeof(name)))
		return false;
	detour->name = enx_map_name(name);
	return true;
}

static const char *read_hook(struct enx_profile_text *profile, struct span line)
{
	struct enx_detour detour = { 0 };
	uint64_t file, key;

	if (!read_target(next_word(&line), &detour) ||
	    !read_place(next_word(&line), &file, &detour.hook) ||
	    line.start < line.end)
		return "expected hook TARGET NAME@DIGEST+0xFUNCTION, where TARGET is a symbol or another such place";
	detour.hook_file = file;
	key = enx_profile_detour_key(&detour);
	for (uint32_t i = 0; i < profile->detour_count; i++)
		if (enx_profile_detour_key(&profile->detours[i]) == key)
			return NULL;
	if (profile->detour_count == ENX_MAX_DETOURS)
		return "more than 256 hooks; remove those of files that have changed";
	profile->detours[profile->detour_count++] = detour;
	return NULL;
}

static const char *read_allow(struct enx_profile_text *profile,
			      struct span line)
{
	uint64_t id;

	if (!take_hex(&line, ENX_ID_DIGITS, ENX_ID_DIGITS, &id) ||
	    line.start < line.end)
		return "expected allow ID, with the 16 digits after id= in a report";
	for (uint32_t i = 0; i < profile->allowed_count; i++)
		if (profile->allowed[i] == id)
			return NULL;
	if (profile->allowed_count == ENX_MAX_ALLOWED)
		return "more than 256 IDs; remove those that have lapsed";
	profile->allowed[profile->allowed_count++] = id;
	return NULL;
}

/* -1 if it is none. */
static int read_call(struct span word)
{
	struct enx_calls calls = { 0 };

	if (!take(&word, "@") &&
	    enx_calls_add_word(&calls, word.start, word.end - word.start))
		for (int number = 0; number < ENX_FLOW_FREE; number++)
			if (enx_calls_hold(&calls, number))
				return number;
	return -1;
}

static const char *read_flow(struct enx_profile_text *profile, struct span line)
{
	struct span program = next_word(&line), from = next_word(&line);
	int state = is(from, "signal") ? ENX_FLOW_HANDLER : read_call(from),
	    number = read_call(line);
	char name[NAME_SIZE];
	uint64_t file;

	if (!take_file(&program, name, &file) || program.start < program.end ||
	    state < 0 || number < 0)
		return "expected flow NAME@DIGEST CALL NEXT-CALL";
	add(profile, enx_profile_step_key(file, state, number));
	add(profile, enx_profile_step_key(file, state, ENX_FLOW_CALLS));
	return NULL;
}

static const char *read_exec(struct enx_profile_text *profile, struct span line)
{
	char path[PATH_MAX];
	size_t size = unescape(line, path, sizeof(path));

	if (!size || *line.start == '"')
		return "expected exec PATH, without quotes, and with any backslash as \\x5c";
	if (enx_profile_lists(profile->paths, profile->paths_size, path))
		return NULL;
	if (size > sizeof(profile->paths) - profile->paths_size)
		return "the programs' paths pass 32 KiB; remove some, or set programs off and remove all";
	__builtin_memcpy(profile->paths + profile->paths_size, path, size);
	profile->paths_size += size;
	return NULL;
}

static const char *read_mode(uint8_t *mode, struct span line)
{
	*mode = is(line, "enforce") ? ENX_NARROW_ENFORCE :
		is(line, "audit")   ? ENX_NARROW_AUDIT :
				      ENX_NARROW_OFF;
	return *mode || is(line, "off") ? NULL :
					  "expected enforce, audit or off";
}

static const char *read_flag(bool *flag, struct span line)
{
	*flag |= is(line, "yes");
	return is(line, "yes") || is(line, "no") ? NULL : "expected yes or no";
}

static const char *read_line(struct enx_profile_text *profile, struct span line,
			     bool *versioned)
{
	struct span word = next_word(&line);

	if (is(word, "edge"))
		return read_edge(profile, line);
	if (is(word, "flow"))
		return read_flow(profile, line);
	if (is(word, "object"))
		return read_object(profile, line);
	if (is(word, "exec"))
		return read_exec(profile, line);
	if (is(word, "programs"))
		return read_mode(&profile->programs, line);
	if (is(word, "edges"))
		return read_mode(&profile->edges, line);
	if (is(word, "hook"))
		return read_hook(profile, line);
	if (is(word, "allow"))
		return read_allow(profile, line);
	if (is(word, "jit"))
		return read_flag(&profile->jit, line);
	if (is(word, "switch-stacks"))
		return read_flag(&profile->switches, line);
	*versioned |= is(word, "enx-profile");
	if (is(word, "enx-profile"))
		return is(line, "1") ?
			       NULL :
			       "this release reads version 1 alone; upgrade enx";
	return is(word, "") ?
		       NULL :
		       "unknown word; there are enx-profile, programs, edges, jit, switch-stacks, exec, object, edge, flow, hook and allow";
}

const char *enx_profile_parse(struct enx_profile_text *profile,
			      const char *text, size_t size)
{
	struct span rest = { text, text + size };
	bool versioned = false;

	profile->programs = ENX_NARROW_ENFORCE;
	profile->edges = ENX_NARROW_AUDIT;
	for (size_t i = 0; i < size; i++)
		if (!text[i])
			return "it holds NUL bytes, as UTF-16 does; save it as UTF-8";
	while (rest.start < rest.end) {
		const char *fault;

		/* Files that were joined can each begin with this mark. */
		take(&rest, "\xef\xbb\xbf");
		profile->line++;
		fault = read_line(profile, next_line(&rest), &versioned);
		if (fault)
			return fault;
	}
	profile->line = 0;
	return versioned ?
		       NULL :
		       "not a profile, as it lacks the line " ENX_PROFILE_FIRST_LINE;
}
