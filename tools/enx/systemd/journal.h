/* SPDX-License-Identifier: MIT */
/* Violations, and services' last words, from the journal. */
#ifndef TOOL_JOURNAL_H
#define TOOL_JOURNAL_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* All the reports of one site, or one cause, in one unit. */
struct enx_violation {
	char *id, *unit; /* the second is NULL outside any service */
	GHashTable *fields; /* of the latest report */
	int64_t count, kills, audits, sites;
	uint64_t first, last, last_kill; /* in microseconds since the epoch */
	bool fresh; /* set by each new report, for a follower to clear */
};

struct enx_history {
	GPtrArray *violations; /* the latest last */
	int64_t dropped; /* on the whole machine, with no word of what they were
			  */
};

struct enx_query {
	const char *unit; /* or a template, or NULL for all */
	uint64_t since;
	bool by_cause;
	bool quiet; /* a failure gets no complaint */
	/* If set, it is shown the history as that grows, until it gives false.
	 */
	bool (*follow)(struct enx_history *history, void *context);
	void *context;
};

/* False after a complaint. */
bool enx_journal_read(struct enx_query query, struct enx_history *history);
/* "" if the report lacks it. */
const char *enx_violation_field(const struct enx_violation *violation,
				const char *key);

/* The line that best explains why a start went wrong, or NULL. */
char *enx_journal_explain(const char *unit, uint64_t since);

#endif
