/* SPDX-License-Identifier: MIT */
/* Takes a profile's text apart into lines, words and their parts. */
#ifndef CORE_SPAN_H
#define CORE_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ENX_FILE_NAME_SIZE 256
#define ENX_SYMBOL_SIZE 4096

struct enx_span {
	const char *start, *end;
};

/* These take the next off the span. A line loses its comment and outer spaces.
 */
struct enx_span enx_span_line(struct enx_span *text);
struct enx_span enx_span_word(struct enx_span *line);
/* Takes `prefix` off the span, if it starts so in any letter case. */
bool enx_span_take(struct enx_span *span, const char *prefix);
bool enx_span_is(struct enx_span span, const char *word);
bool enx_span_take_hex(struct enx_span *span, int least, int most,
		       uint64_t *value);
/* Gives the size with its NUL, or 0 if it does not fit or is unsound. */
size_t enx_span_unescape(struct enx_span span, char *to, size_t room);
/* Takes NAME@DIGITS off a word. */
bool enx_span_take_file(struct enx_span *word, char name[ENX_FILE_NAME_SIZE],
			uint64_t *file);
/* NAME@DIGITS+0xADDRESS */
bool enx_span_read_place(struct enx_span word, uint64_t *file,
			 uint64_t *address);

#endif
