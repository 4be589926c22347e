/* SPDX-License-Identifier: MIT */
/* Reads the lines of a profile that hold a site's arguments to patterns. */
#ifndef CORE_PATTERN_TEXT_H
#define CORE_PATTERN_TEXT_H

#include "patterns.h"
#include "span.h"

/* `line` is what follows the kind's word. NULL, or what is wrong. */
const char *enx_patterns_read(struct enx_patterns *patterns,
			      enum enx_value_kind kind, struct enx_span line);
/* Gives a site's enx_site_of_*(). */
bool enx_patterns_read_site(struct enx_span word, uint64_t *site);

#endif
