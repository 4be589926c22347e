/* SPDX-License-Identifier: MIT */
/* The patterns to which a profile holds each site's arguments. */
#ifndef CORE_PATTERNS_H
#define CORE_PATTERNS_H

#include "value.h"

#define ENX_PATTERNS_SIZE (256 << 10)
#define ENX_PATTERN_BUCKETS 256

/* In a pattern's text, for an asterisk that is no literal one. */
#define ENX_WILD '\001'

struct enx_pattern {
	uint64_t site; /* an enx_site_of_*() */
	uint32_t next; /* as in `heads` */
	uint16_t literal; /* a path's first bytes, up to a slash, that have no
			     wildcard */
	uint8_t kind; /* enum enx_value_kind */
	char text[]; /* empty if it matches all */
};

struct enx_patterns {
	uint32_t used; /* bytes of `all` */
	uint32_t heads[ENX_PATTERN_BUCKETS]; /* an index into `all` plus 1, or 0
					      */
	uint64_t all[ENX_PATTERNS_SIZE / sizeof(uint64_t)];
};

/* A profile names a site in one of four ways. `name` is an enx_map_name(). */
#define ENX_SITE_OF_ANY 0

static inline uint64_t enx_site_of_place(uint32_t file, uint32_t address)
{
	return (uint64_t)file << 32 | address;
}

static inline uint64_t enx_site_of_symbol(uint32_t name, uint32_t symbol)
{
	return (uint64_t)name << 32 | symbol;
}

static inline uint64_t enx_site_of_object(uint32_t name)
{
	return enx_site_of_symbol(name, 0);
}

/* False if there is no room. One that is there already takes none. */
bool enx_patterns_add(struct enx_patterns *patterns, uint64_t site,
		      enum enx_value_kind kind, const char *text);

struct enx_value {
	enum enx_value_kind kind;
	const char *text;
	const char *directory; /* that a relative path starts from, or "" */
};

enum enx_match {
	ENX_NO_PATTERN, /* the site has none of that kind */
	ENX_NO_MATCH,
	ENX_MATCH
};

enum enx_match enx_patterns_match(const struct enx_patterns *patterns,
				  uint64_t site, const struct enx_value *value);
/* Whether a pattern of some site matches, other than one that matches all. */
bool enx_patterns_match_any(const struct enx_patterns *patterns,
			    const struct enx_value *value);
/* Whether a path has the component "..". */
bool enx_path_climbs(const char *path);

#endif
