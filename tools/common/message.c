// SPDX-License-Identifier: MIT
#include "message.h"

#include <ctype.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

#define MAX_PART (2 * PATH_MAX)

const char *enx_tool_name;

static char *escape(char *out, const char *text)
{
	for (int i = 0; i < MAX_PART && text[i]; i++) {
		unsigned char c = text[i];

		out += sprintf(out, iscntrl(c) ? "\\x%02x" : "%c", c);
	}
	return out;
}

void enx_complain(const char *subject, const char *format, ...)
{
	static char cause[MAX_PART], name[4 * MAX_PART + 1],
		text[4 * MAX_PART + 1];
	va_list args;

	va_start(args, format);
	vsnprintf(cause, sizeof(cause), format, args);
	va_end(args);
	*escape(name, subject) = '\0';
	*escape(text, cause) = '\0';
	fprintf(stderr, "%s: %s: %s\n", enx_tool_name, name, text);
}
