/* SPDX-License-Identifier: MIT */
/* An argument that a profile can hold to patterns, and its text. */
#ifndef CORE_VALUE_H
#define CORE_VALUE_H

#include <enx/text.h>

/* X(NAME, the word that begins its lines) */
#define ENX_VALUES(X)         \
	X(OPEN, "open")       \
	X(RUN, "run")         \
	X(COMMAND, "command") \
	X(CONNECT, "connect") \
	X(BIND, "bind")       \
	X(USER, "user")       \
	X(GROUP, "group")

enum enx_value_kind {
	ENX_VALUE_NONE,
#define X(name, word) ENX_VALUE_##name,
	ENX_VALUES(X)
#undef X
	ENX_VALUE_KINDS
};

static inline const char *enx_value_word(enum enx_value_kind kind)
{
#define X(name, word)                 \
	if (kind == ENX_VALUE_##name) \
		return word;
	ENX_VALUES(X)
#undef X
	return "";
}

static inline bool enx_value_is_path(enum enx_value_kind kind)
{
	return kind == ENX_VALUE_OPEN || kind == ENX_VALUE_RUN;
}

static inline bool enx_value_is_address(enum enx_value_kind kind)
{
	return kind == ENX_VALUE_CONNECT || kind == ENX_VALUE_BIND;
}

static inline bool enx_value_is_id(enum enx_value_kind kind)
{
	return kind >= ENX_VALUE_USER;
}

#define ENX_VALUE_TEXT_SIZE 120

/*
 * `argument` is as the call was given it, and `size` is that of an address. A
 * string is its own text, and the others are written in `buffer`.
 */
const char *enx_value_text(enum enx_value_kind kind, uint64_t argument,
			   uint32_t size, char buffer[ENX_VALUE_TEXT_SIZE]);

#endif
