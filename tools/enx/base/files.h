/* SPDX-License-Identifier: MIT */
/* Small files: reading them, and replacing those that enx itself wrote. */
#ifndef TOOL_FILES_H
#define TOOL_FILES_H

#include <glib.h>
#include <stdbool.h>

/* NULL, with errno set, if it cannot be read. The path is a format. */
char *enx_file_read(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Empty if it cannot be read. */
char **enx_file_lines(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* The paths that match a pattern of glob(7), sorted. */
char **enx_file_glob(const char *pattern);

/* `body` under a first line by which an edit can be told. */
char *enx_file_sign(const char *body);
bool enx_file_is_unedited(const char *text);

/* Whole or not at all. NULL removes the file. False after a complaint. */
bool enx_file_replace(const char *path, const char *text);

#endif
