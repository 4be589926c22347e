// SPDX-License-Identifier: MIT
#include "patterns.h"

#include "span.h"

#define PAGE 4096

typedef uint64_t unaligned_word __attribute__((may_alias, aligned(1)));

static uint32_t bucket_of(uint64_t site)
{
	return site * 0x9e3779b97f4a7c15ULL >> 56;
}

_Static_assert(ENX_PATTERN_BUCKETS == 1 << 8, "as bucket_of() has it");

static const struct enx_pattern *at(const struct enx_patterns *patterns,
				    uint32_t link)
{
	return link ? (const void *)&patterns->all[link - 1] : NULL;
}

#define for_each_in_bucket(pattern, patterns, bucket)         \
	for (const struct enx_pattern *(pattern) =            \
		     at(patterns, (patterns)->heads[bucket]); \
	     (pattern); (pattern) = at(patterns, (pattern)->next))

static bool equal(const char *a, const char *b)
{
	const char *rest = enx_text_after(a, b);

	return rest && !*rest;
}

bool enx_patterns_add(struct enx_patterns *patterns, uint64_t site,
		      enum enx_value_kind kind, const char *text)
{
	struct enx_pattern *new =
		(void *)((char *)patterns->all + patterns->used);
	size_t length = 0, literal = 0, size;
	bool wild = false;

	for_each_in_bucket(old, patterns, bucket_of(site))
		if (old->site == site && old->kind == kind &&
		    equal(old->text, text))
			return true;
	for (; text[length]; length++) {
		wild |= text[length] == ENX_WILD;
		if (!wild && text[length] == '/')
			literal = length + 1;
	}
	size = (sizeof(*new) + length + sizeof(uint64_t)) & -sizeof(uint64_t);
	if (size > sizeof(patterns->all) - patterns->used)
		return false;
	new->site = site;
	new->next = patterns->heads[bucket_of(site)];
	new->literal = literal;
	new->kind = kind;
	__builtin_memcpy(new->text, text, length + 1);
	patterns->heads[bucket_of(site)] =
		patterns->used / sizeof(uint64_t) + 1;
	patterns->used += size;
	return true;
}

/* In a command, a wildcard must stand for nothing that a shell would act on. */
static bool is_wild_for(char c, enum enx_value_kind kind)
{
	if (kind != ENX_VALUE_COMMAND)
		return c != '/';
	return (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') ||
	       (c >= 'a' && c <= 'z') || c == '.' || c == '_' || c == '-';
}

/* After a mismatch, only the last wildcard needs to take one character more. */
static bool glob(struct enx_span pattern, struct enx_span text,
		 enum enx_value_kind kind)
{
	const char *after_wild = NULL, *taken = NULL;

	while (text.start < text.end) {
		if (pattern.start < pattern.end && *pattern.start == ENX_WILD) {
			after_wild = ++pattern.start;
			taken = text.start;
		} else if (pattern.start < pattern.end &&
			   *pattern.start == *text.start) {
			pattern.start++;
			text.start++;
		} else if (after_wild && is_wild_for(*taken, kind)) {
			pattern.start = after_wild;
			text.start = ++taken;
		} else {
			return false;
		}
	}
	while (pattern.start < pattern.end && *pattern.start == ENX_WILD)
		pattern.start++;
	return pattern.start == pattern.end;
}

/* Takes the next that is neither empty nor ".". It is empty at the end. */
static struct enx_span next_component(const char **path)
{
	struct enx_span part = { *path, *path };

	do {
		for (part.start = part.end; *part.start == '/';)
			part.start++;
		for (part.end = part.start; *part.end && *part.end != '/';)
			part.end++;
	} while (part.end - part.start == 1 && *part.start == '.');
	*path = part.end;
	return part;
}

static bool is_pair(struct enx_span part, char c)
{
	return part.end - part.start == 2 && part.start[0] == c &&
	       part.start[1] == c;
}

bool enx_path_climbs(const char *path)
{
	for (const char *at = path;; at++) {
		/* One test passes over letters, digits and slashes. */
		while (*at > '.')
			at++;
		if (!*at)
			return false;
		if (*at == '.' && at[1] == '.' &&
		    (at == path || at[-1] == '/') && (!at[2] || at[2] == '/'))
			return true;
	}
}

/* The path is `first`, a slash and `rest`. Only a literal ".." matches one. */
static bool match_components(const char *pattern, const char *first,
			     const char *rest)
{
	for (;;) {
		struct enx_span wanted = next_component(&pattern), part;

		if (is_pair(wanted, ENX_WILD))
			return !enx_path_climbs(first) &&
			       !enx_path_climbs(rest);
		part = next_component(&first);
		if (part.start == part.end)
			part = next_component(&rest);
		if (part.start == part.end || wanted.start == wanted.end)
			return part.start == part.end &&
			       wanted.start == wanted.end;
		if (is_pair(part, '.') != is_pair(wanted, '.') ||
		    !glob(wanted, part, ENX_VALUE_OPEN))
			return false;
	}
}

/* It reads past a shorter path's end, but never past that page. */
static inline bool begins_with_literal(const char *path,
				       const struct enx_pattern *pattern)
{
	size_t size = pattern->literal, last = size - sizeof(uint64_t);

	if (size < sizeof(uint64_t) || (uintptr_t)path % PAGE + size > PAGE)
		return false;
	for (size_t i = 0; i < last; i += sizeof(uint64_t))
		if (*(const unaligned_word *)(path + i) !=
		    *(const unaligned_word *)(pattern->text + i))
			return false;
	return *(const unaligned_word *)(path + last) ==
	       *(const unaligned_word *)(pattern->text + last);
}

static inline __attribute__((always_inline)) bool
match_path(const struct enx_pattern *pattern, const struct enx_value *value)
{
	const char *rest = pattern->text + pattern->literal,
		   *path = value->text;

	/* The usual cases: the file or its directory is spelt as in the
	 * pattern. */
	if (*path == '/' && begins_with_literal(path, pattern)) {
		if (rest[0] == ENX_WILD && rest[1] == ENX_WILD)
			return !enx_path_climbs(path + pattern->literal);
		if (equal(rest, path + pattern->literal))
			return true;
	}
	/* A program's bare name is searched for, and lies in no directory. */
	if ((*pattern->text == '/') != (*path == '/' || *value->directory))
		return false;
	return match_components(pattern->text,
				*path == '/' ? "" : value->directory, path);
}

static struct enx_span span_of(const char *text)
{
	struct enx_span span = { text, text };

	while (*span.end)
		span.end++;
	return span;
}

static bool has_two_dots(const char *text)
{
	while (*text && !enx_text_after(text, ".."))
		text++;
	return *text;
}

static uint64_t take_number(const char **text)
{
	uint64_t number = 0;

	for (; **text >= '0' && **text <= '9'; ++*text)
		number = number * 10 + **text - '0';
	return number;
}

static bool match_id(const char *range, const char *text)
{
	uint64_t id = take_number(&text), low = take_number(&range);

	if (!*range++)
		return id == low;
	return id >= low && id <= take_number(&range);
}

static inline __attribute__((always_inline)) bool
match(const struct enx_pattern *pattern, const struct enx_value *value)
{
	if (!*pattern->text)
		return true;
	if (enx_value_is_path(value->kind))
		return match_path(pattern, value);
	if (enx_value_is_id(value->kind))
		return match_id(pattern->text, value->text);
	return has_two_dots(value->text) <= has_two_dots(pattern->text) &&
	       glob(span_of(pattern->text), span_of(value->text), value->kind);
}

enum enx_match enx_patterns_match(const struct enx_patterns *patterns,
				  uint64_t site, const struct enx_value *value)
{
	enum enx_match best = ENX_NO_PATTERN;

	for_each_in_bucket(pattern, patterns, bucket_of(site)) {
		if (pattern->site != site || pattern->kind != value->kind)
			continue;
		if (match(pattern, value))
			return ENX_MATCH;
		best = ENX_NO_MATCH;
	}
	return best;
}

bool enx_patterns_match_any(const struct enx_patterns *patterns,
			    const struct enx_value *value)
{
	for (uint32_t bucket = 0; bucket < ENX_PATTERN_BUCKETS; bucket++)
		for_each_in_bucket(pattern, patterns, bucket)
			if (pattern->kind == value->kind && *pattern->text &&
			    match(pattern, value))
				return true;
	return false;
}
