/* SPDX-License-Identifier: MIT */
/* The key=value fields of a line from the module or the library. */
#ifndef TOOL_FIELDS_H
#define TOOL_FIELDS_H

#include <glib.h>

/* Unescapes quoted values. It cuts `text` to pieces. */
GHashTable *enx_fields_parse(char *text);

#endif
