/* SPDX-License-Identifier: MIT */
/*
 * Builds text in a fixed buffer, with no stdio and no allocation, for the
 * library and the module alike. What does not fit is cut.
 */
#ifndef ENX_TEXT_H
#define ENX_TEXT_H

#ifdef __KERNEL__
#include <linux/types.h>
#else
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#endif

/* Always ends in a NUL. */
struct enx_text {
	char *start;
	size_t length, size;
};

static inline struct enx_text enx_text_in(char *buffer, size_t size)
{
	*buffer = '\0';
	return (struct enx_text){ buffer, 0, size };
}

static inline size_t enx_text_room(const struct enx_text *text)
{
	return text->size - 1 - text->length;
}

static inline void enx_text_add(struct enx_text *text, const char *string)
{
	while (*string && enx_text_room(text))
		text->start[text->length++] = *string++;
	text->start[text->length] = '\0';
}

static inline void enx_text_number(struct enx_text *text, uint64_t value,
				   unsigned int base)
{
	char buffer[21], *at = buffer + sizeof(buffer) - 1;

	*at = '\0';
	do {
		*--at = "0123456789abcdef"[value % base];
		value /= base;
	} while (value);
	enx_text_add(text, at);
}

/* The last `count` hexadecimal digits, zeros included. */
static inline void enx_text_hex(struct enx_text *text, uint64_t value,
				int count)
{
	while (count--)
		enx_text_number(text, value >> 4 * count & 15, 16);
}

/* The value of a hexadecimal digit, or -1. */
static inline int enx_text_digit(char c)
{
	if (c >= '0' && c <= '9')
		return c - '0';
	c |= 'a' - 'A';
	return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

static inline bool enx_text_is_plain(unsigned char byte, const char *also)
{
	while (*also)
		if (byte == (unsigned char)*also++)
			return false;
	return byte >= ' ' && byte < 0x7f && byte != '"' && byte != '\\';
}

/* Writes all but printable ASCII as \xNN, and the bytes of `also` too. */
static inline void enx_text_escape(struct enx_text *text, const char *string,
				   const char *also)
{
	/* Leaves room for a whole escape and a closing quote. */
	for (; *string && enx_text_room(text) > 4; string++) {
		unsigned char byte = *string;
		const char plain[] = { *string, '\0' };
		const char escaped[] = { '\\', 'x',
					 "0123456789abcdef"[byte >> 4],
					 "0123456789abcdef"[byte & 15], '\0' };

		enx_text_add(text,
			     enx_text_is_plain(byte, also) ? plain : escaped);
	}
}

static inline void enx_text_quote(struct enx_text *text, const char *string)
{
	enx_text_add(text, "\"");
	enx_text_escape(text, string, "");
	enx_text_add(text, "\"");
}

/* What follows `prefix` in `string`, or NULL if it does not start so. */
static inline const char *enx_text_after(const char *string, const char *prefix)
{
	while (*prefix)
		if (*string++ != *prefix++)
			return NULL;
	return string;
}

static inline const char *enx_text_basename(const char *path)
{
	for (const char *at = path; *at; at++)
		if (*at == '/')
			path = at + 1;
	return path;
}

#endif
