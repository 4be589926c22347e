/* SPDX-License-Identifier: MIT */
/* Lines for standard error, while it is the file that it was at start-up. */
#ifndef LIBENX_MESSAGE_H
#define LIBENX_MESSAGE_H

#include <enx/text.h>

bool enx_message_possible(void);
/* The caller blocks signals. Gives up if the reader is stuck or gone. */
void enx_message_write(const char *line, size_t length);
/* enx: SUBJECT "QUOTED": WHY */
void enx_message(const char *subject, const char *quoted, const char *why);
/*
 * The same, and then ends the process with the status that the loader uses when
 * a program cannot start.
 */
_Noreturn void enx_message_fatal(const char *subject, const char *quoted,
				 const char *why);

#endif
