/* SPDX-License-Identifier: MIT */
/* Turns the values that one site was seen to use into a few patterns. */
#ifndef TOOL_GENERALISE_H
#define TOOL_GENERALISE_H

#include <glib.h>

#include "core/profile/value.h"

/*
 * `values` is a set of texts, in which a path's value is true if its file was
 * made with O_EXCL. Gives the patterns as a profile has them, sorted.
 */
char **enx_generalise(enum enx_value_kind kind, GHashTable *values);
/* As a profile writes a name, or a pattern that has ENX_WILD for its wildcards.
 */
char *enx_generalise_escape(const char *text, const char *also);

#endif
