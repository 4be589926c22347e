/* SPDX-License-Identifier: MIT */
/* Builds text with no stdio and no allocation. What does not fit is cut. */
#ifndef LIBENX_TEXT_H
#define LIBENX_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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

void enx_text_add(struct enx_text *text, const char *string);
void enx_text_number(struct enx_text *text, uint64_t value, unsigned int base);
/* The last `count` hexadecimal digits, zeros included. */
void enx_text_hex(struct enx_text *text, uint64_t value, int count);
/* Writes all but printable ASCII as \xNN, and the bytes of `also` too. */
void enx_text_escape(struct enx_text *text, const char *string,
		     const char *also);
void enx_text_quote(struct enx_text *text, const char *string);

/* What follows `prefix` in `string`, or NULL if it does not start so. */
const char *enx_text_after(const char *string, const char *prefix);
const char *enx_text_basename(const char *path);

#endif
