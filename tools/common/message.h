/* SPDX-License-Identifier: MIT */
/* Error messages: one line each, whatever a file is called. */
#ifndef TOOLS_MESSAGE_H
#define TOOLS_MESSAGE_H

#define EXIT_USAGE 2

/* Each tool sets it first of all. */
extern const char *enx_tool_name;

/* "PROGRAM: SUBJECT: ...", with control characters escaped. */
void enx_complain(const char *subject, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#endif
