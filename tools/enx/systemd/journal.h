/* SPDX-License-Identifier: MIT */
/* Violations, and services' last words, from the journal. */
#ifndef TOOL_JOURNAL_H
#define TOOL_JOURNAL_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* All the reports of one site in one unit. */
struct enx_violation {
	char *id, *unit; /* the second is NULL outside any service */
	GHashTable *fields; /* of the latest report */
	int64_t count, kills;
	uint64_t first, last; /* in microseconds since the epoch */
};

struct enx_history {
	GPtrArray *violations; /* the latest last */
	int64_t dropped; /* on the whole machine, with no word of what they were
			  */
};

/* For a unit or a template's instances, or with NULL for all. False after a
 * complaint. */
bool enx_journal_read(const char *unit, uint64_t since,
		      struct enx_history *history);
/* "" if the report lacks it. */
const char *enx_violation_field(const struct enx_violation *violation,
				const char *key);

/* The line that best explains why a start went wrong, or NULL. */
char *enx_journal_explain(const char *unit, uint64_t since);

#endif
