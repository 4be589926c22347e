// SPDX-License-Identifier: MIT
#include "text.h"

static const char digits[] = "0123456789abcdef";

void enx_text_add(struct enx_text *text, const char *string)
{
	while (*string && enx_text_room(text))
		text->start[text->length++] = *string++;
	text->start[text->length] = '\0';
}

void enx_text_number(struct enx_text *text, uint64_t value, unsigned int base)
{
	char buffer[21], *at = buffer + sizeof(buffer) - 1;

	*at = '\0';
	do {
		*--at = digits[value % base];
		value /= base;
	} while (value);
	enx_text_add(text, at);
}

void enx_text_hex(struct enx_text *text, uint64_t value, int count)
{
	while (count--)
		enx_text_number(text, value >> 4 * count & 15, 16);
}

static bool is_plain(unsigned char byte, const char *also)
{
	while (*also)
		if (byte == (unsigned char)*also++)
			return false;
	return byte >= ' ' && byte < 0x7f && byte != '"' && byte != '\\';
}

void enx_text_escape(struct enx_text *text, const char *string,
		     const char *also)
{
	/* Leaves room for a whole escape and a closing quote. */
	for (; *string && enx_text_room(text) > 4; string++) {
		unsigned char byte = *string;
		const char plain[] = { *string, '\0' };
		const char escaped[] = { '\\', 'x', digits[byte >> 4],
					 digits[byte & 15], '\0' };

		enx_text_add(text, is_plain(byte, also) ? plain : escaped);
	}
}

void enx_text_quote(struct enx_text *text, const char *string)
{
	enx_text_add(text, "\"");
	enx_text_escape(text, string, "");
	enx_text_add(text, "\"");
}

const char *enx_text_after(const char *string, const char *prefix)
{
	while (*prefix)
		if (*string++ != *prefix++)
			return NULL;
	return string;
}

const char *enx_text_basename(const char *path)
{
	for (const char *at = path; *at; at++)
		if (*at == '/')
			path = at + 1;
	return path;
}
