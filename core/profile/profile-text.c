// SPDX-License-Identifier: MIT
#include "profile-text.h"
#include "core/calls/call-names.h"

#include <linux/limits.h>

#include <enx/calls.h>
#include <enx/store.h>

#include "pattern-text.h"
#include "span.h"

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

uint64_t enx_profile_named_key(uint64_t caller, uint64_t callee)
{
	const uint64_t words[] = { caller, callee };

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

static void add(struct enx_profile_text *profile, uint64_t key)
{
	profile->key_count++;
	if (profile->add)
		profile->add(profile->context, key);
}

static const char *read_object(struct enx_profile_text *profile,
			       struct enx_span line)
{
	char name[ENX_FILE_NAME_SIZE];
	uint64_t file;

	if (!enx_span_take_file(&line, name, &file) || line.start < line.end)
		return "expected object NAME@DIGEST, with 8 digits";
	add(profile, enx_profile_file_key(file));
	add(profile, enx_profile_name_key(name));
	return NULL;
}

/* One end of an edge. */
struct end {
	uint64_t file, address;
	uint64_t symbol; /* its enx_site_of_symbol(), or 0 */
};

/* `symbol` is empty, or "-", if the function has none. */
static bool read_end(struct enx_span place, struct enx_span symbol,
		     struct end *end)
{
	char file[ENX_FILE_NAME_SIZE], name[ENX_SYMBOL_SIZE];

	if (!enx_span_read_place(place, &end->file, &end->address))
		return false;
	if (enx_span_is(symbol, "") || enx_span_is(symbol, "-"))
		return true;
	if (!enx_span_unescape(symbol, name, sizeof(name)) ||
	    !enx_span_take_file(&place, file, &end->file))
		return false;
	end->symbol =
		enx_site_of_symbol(enx_map_name(file), enx_map_symbol(name));
	return true;
}

/* Either file may change, and that end is then known by its symbol. */
static void add_named(struct enx_profile_text *profile, const struct end *from,
		      const struct end *to)
{
	const uint64_t callers[] = {
		enx_site_of_place(from->file, from->address), from->symbol
	};
	const uint64_t callees[] = { enx_site_of_place(to->file, to->address),
				     to->symbol };

	for (int i = 0; i < 2 && callers[i]; i++) {
		add(profile, enx_profile_named_key(callers[i], 0));
		for (int j = !i; j < 2 && callees[j]; j++)
			add(profile,
			    enx_profile_named_key(callers[i], callees[j]));
	}
}

static const char *read_edge(struct enx_profile_text *profile,
			     struct enx_span line)
{
	struct enx_span site = enx_span_word(&line),
			function = enx_span_word(&line);
	struct enx_span caller = enx_span_word(&line),
			callee = enx_span_word(&line);
	struct end from = { 0 }, to = { 0 };

	if (!read_end(site, caller, &from) ||
	    !read_end(function, callee, &to) ||
	    enx_span_is(caller, "") != enx_span_is(callee, "") ||
	    line.start < line.end)
		return "expected edge NAME@DIGEST+0xSITE NAME@DIGEST+0xFUNCTION, and perhaps a symbol or - for each";
	add(profile,
	    enx_profile_edge_key(from.file, from.address, to.file, to.address));
	if (from.symbol || to.symbol)
		add_named(profile, &from, &to);
	return NULL;
}

static bool read_target(struct enx_span word, struct enx_detour *detour)
{
	char name[ENX_SYMBOL_SIZE];
	uint64_t file;

	if (enx_span_read_place(word, &file, &detour->target)) {
		detour->target_file = file;
		return true;
	}
	for (const char *at = word.start; at < word.end; at++)
		if (*at == '@')
			return false;
	if (!enx_span_unescape(word, name, sizeof(name)))
		return false;
	detour->name = enx_map_name(name);
	return true;
}

static const char *read_hook(struct enx_profile_text *profile,
			     struct enx_span line)
{
	struct enx_detour detour = { 0 };
	uint64_t file, key;

	if (!read_target(enx_span_word(&line), &detour) ||
	    !enx_span_read_place(enx_span_word(&line), &file, &detour.hook) ||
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
			      struct enx_span line)
{
	uint64_t id;

	if (!enx_span_take_hex(&line, ENX_ID_DIGITS, ENX_ID_DIGITS, &id) ||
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
static int read_call(struct enx_span word)
{
	struct enx_calls calls = { 0 };

	if (!enx_span_take(&word, "@") &&
	    enx_calls_add_word(&calls, word.start, word.end - word.start))
		for (int number = 0; number < ENX_FLOW_FREE; number++)
			if (enx_calls_hold(&calls, number))
				return number;
	return -1;
}

static const char *read_flow(struct enx_profile_text *profile,
			     struct enx_span line)
{
	struct enx_span program = enx_span_word(&line),
			from = enx_span_word(&line);
	int state = enx_span_is(from, "signal") ? ENX_FLOW_HANDLER :
						  read_call(from),
	    number = read_call(line);
	char name[ENX_FILE_NAME_SIZE];
	uint64_t file;

	if (!enx_span_take_file(&program, name, &file) ||
	    program.start < program.end || state < 0 || number < 0)
		return "expected flow NAME@DIGEST CALL NEXT-CALL";
	add(profile, enx_profile_step_key(file, state, number));
	add(profile, enx_profile_step_key(file, state, ENX_FLOW_CALLS));
	return NULL;
}

static const char *read_exec(struct enx_profile_text *profile,
			     struct enx_span line)
{
	char path[PATH_MAX];
	size_t size = enx_span_unescape(line, path, sizeof(path));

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

static const char *read_mode(uint8_t *mode, struct enx_span line)
{
	*mode = enx_span_is(line, "enforce") ? ENX_NARROW_ENFORCE :
		enx_span_is(line, "audit")   ? ENX_NARROW_AUDIT :
					       ENX_NARROW_OFF;
	return *mode || enx_span_is(line, "off") ?
		       NULL :
		       "expected enforce, audit or off";
}

static const char *read_flag(bool *flag, struct enx_span line)
{
	*flag |= enx_span_is(line, "yes");
	return enx_span_is(line, "yes") || enx_span_is(line, "no") ?
		       NULL :
		       "expected yes or no";
}

static const char *read_line(struct enx_profile_text *profile,
			     struct enx_span line, bool *versioned)
{
	struct enx_span word = enx_span_word(&line);

	if (enx_span_is(word, "edge"))
		return read_edge(profile, line);
	if (enx_span_is(word, "flow"))
		return read_flow(profile, line);
	if (enx_span_is(word, "object"))
		return read_object(profile, line);
	if (enx_span_is(word, "exec"))
		return read_exec(profile, line);
	if (enx_span_is(word, "programs"))
		return read_mode(&profile->programs, line);
	if (enx_span_is(word, "edges"))
		return read_mode(&profile->edges, line);
	profile->names_arguments |= enx_span_is(word, "arguments");
	if (enx_span_is(word, "arguments"))
		return read_mode(&profile->arguments, line);
	for (int kind = ENX_VALUE_NONE + 1; kind < ENX_VALUE_KINDS; kind++)
		if (enx_span_is(word, enx_value_word(kind)))
			return enx_patterns_read(&profile->patterns, kind,
						 line);
	if (enx_span_is(word, "hook"))
		return read_hook(profile, line);
	if (enx_span_is(word, "allow"))
		return read_allow(profile, line);
	if (enx_span_is(word, "jit"))
		return read_flag(&profile->jit, line);
	if (enx_span_is(word, "switch-stacks"))
		return read_flag(&profile->switches, line);
	*versioned |= enx_span_is(word, "enx-profile");
	if (enx_span_is(word, "enx-profile"))
		return enx_span_is(line, "1") ?
			       NULL :
			       "this release reads version 1 alone; upgrade enx";
	return enx_span_is(word, "") ?
		       NULL :
		       "unknown word; there are enx-profile, programs, edges, arguments, jit, switch-stacks, exec, object, edge, flow, hook, allow, open, run, command, connect, bind, user and group";
}

const char *enx_profile_parse(struct enx_profile_text *profile,
			      const char *text, size_t size)
{
	struct enx_span rest = { text, text + size };
	bool versioned = false;

	profile->programs = ENX_NARROW_ENFORCE;
	profile->edges = ENX_NARROW_AUDIT;
	for (size_t i = 0; i < size; i++)
		if (!text[i])
			return "it holds NUL bytes, as UTF-16 does; save it as UTF-8";
	while (rest.start < rest.end) {
		const char *fault;

		/* Files that were joined can each begin with this mark. */
		enx_span_take(&rest, "\xef\xbb\xbf");
		profile->line++;
		fault = read_line(profile, enx_span_line(&rest), &versioned);
		if (fault)
			return fault;
	}
	profile->line = 0;
	if (!profile->names_arguments)
		profile->arguments = profile->patterns.used ? ENX_NARROW_AUDIT :
							      ENX_NARROW_OFF;
	return versioned ?
		       NULL :
		       "not a profile, as it lacks the line " ENX_PROFILE_FIRST_LINE;
}
