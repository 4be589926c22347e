/* SPDX-License-Identifier: MIT */
/* Splits a value of a unit file into words, as systemd.syntax(7) says. */
#ifndef TOOL_UNIT_WORDS_H
#define TOOL_UNIT_WORDS_H

/* Without their quotes and escapes. NULL if there are none. */
char **enx_unit_words(const char *value);

#endif
