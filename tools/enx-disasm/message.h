/* SPDX-License-Identifier: MIT */
/* Error messages: one line each, whatever a file is called. */
#ifndef DISASM_MESSAGE_H
#define DISASM_MESSAGE_H

/* "enx-disasm: SUBJECT: ...", with control characters escaped. */
void enx_complain(const char *subject, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#endif
