// SPDX-License-Identifier: MIT
#include "span.h"

#include <enx/text.h>

#define FILE_DIGITS 8

static bool is_space(char c)
{
	return c == ' ' || c == '\t';
}

static char to_lower(char c)
{
	return c >= 'A' && c <= 'Z' ? c + 'a' - 'A' : c;
}

struct enx_span enx_span_line(struct enx_span *text)
{
	struct enx_span line = { text->start, text->start };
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

struct enx_span enx_span_word(struct enx_span *line)
{
	struct enx_span word = { line->start, line->start };

	while (word.end < line->end && !is_space(*word.end))
		word.end++;
	for (line->start = word.end;
	     line->start < line->end && is_space(*line->start);)
		line->start++;
	return word;
}

bool enx_span_take(struct enx_span *span, const char *prefix)
{
	const char *at = span->start;

	while (*prefix)
		if (at == span->end || to_lower(*at++) != *prefix++)
			return false;
	span->start = at;
	return true;
}

bool enx_span_is(struct enx_span span, const char *word)
{
	return enx_span_take(&span, word) && span.start == span.end;
}

bool enx_span_take_hex(struct enx_span *span, int least, int most,
		       uint64_t *value)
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

size_t enx_span_unescape(struct enx_span span, char *to, size_t room)
{
	size_t size = 0;

	while (span.start < span.end && size + 1 < room) {
		uint64_t byte = (uint8_t)*span.start++;

		if (byte == '\\' &&
		    (!enx_span_take(&span, "x") ||
		     !enx_span_take_hex(&span, 2, 2, &byte) || !byte))
			return 0;
		to[size++] = (char)byte;
	}
	to[size] = '\0';
	return size && span.start == span.end ? size + 1 : 0;
}

bool enx_span_take_file(struct enx_span *word, char name[ENX_FILE_NAME_SIZE],
			uint64_t *file)
{
	const char *at = word->end;

	while (at > word->start && at[-1] != '@')
		at--;
	if (at == word->start ||
	    !enx_span_unescape((struct enx_span){ word->start, at - 1 }, name,
			       ENX_FILE_NAME_SIZE))
		return false;
	word->start = at;
	return enx_span_take_hex(word, FILE_DIGITS, FILE_DIGITS, file);
}

bool enx_span_read_place(struct enx_span word, uint64_t *file,
			 uint64_t *address)
{
	char name[ENX_FILE_NAME_SIZE];

	return enx_span_take_file(&word, name, file) &&
	       enx_span_take(&word, "+0x") &&
	       enx_span_take_hex(&word, 1, 16, address) &&
	       word.start == word.end;
}
