// SPDX-License-Identifier: MIT
#include "journal.h"

#include <string.h>
#include <unistd.h>

#include <enx/settings.h>

#include "entries.h"
#include "tools/common/message.h"
#include "tools/enx/base/fields.h"
#include "unit.h"

struct reading {
	sd_journal *journal;
	struct enx_query query;
	GHashTable *found; /* by unit, and ID or cause */
	GHashTable *sites; /* the same keys, each with an ID */
	struct enx_history *history;
};

const char *enx_violation_field(const struct enx_violation *violation,
				const char *key)
{
	return g_hash_table_lookup(violation->fields, key) ?: "";
}

/* One that cannot be exempted has no ID in its line. */
static char *identify(const struct enx_violation *report)
{
	static const char *const keys[] = { "check", "reason", "exe", "syscall",
					    "frame" };
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);

	if (g_hash_table_contains(report->fields, "id"))
		return g_strdup(enx_violation_field(report, "id"));
	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
		const char *value = enx_violation_field(report, keys[i]);

		g_checksum_update(sum, (const guchar *)value,
				  strlen(value) + 1);
	}
	g_checksum_update(
		sum, (const guchar *)enx_violation_field(report, "program"),
		-1);
	g_checksum_update(
		sum, (const guchar *)enx_violation_field(report, "after"), -1);
	return g_strndup(g_checksum_get_string(sum), ENX_ID_DIGITS);
}

static int64_t read_count(const char *text)
{
	return CLAMP(g_ascii_strtoll(text, NULL, 10), 0, G_MAXUINT32);
}

/* The reports that one setting would cure in one program have one cause. */
static char *key_of(const struct reading *reading,
		    const struct enx_violation *report, const char *id)
{
	const char *cure = enx_violation_field(report, "cure");
	const char *exe = enx_violation_field(report, "exe");

	if (reading->query.by_cause && *cure && !strstr(cure, id))
		return g_strjoin(" ", cure, report->unit ?: "", exe, NULL);
	return g_strjoin(" ", id, report->unit ?: exe, NULL);
}

static void add_report(struct reading *reading,
		       const struct enx_violation *report, int64_t times)
{
	const char *action = enx_violation_field(report, "action");
	char *id = identify(report);
	g_autofree char *key = key_of(reading, report, id);
	struct enx_violation *known = g_hash_table_lookup(reading->found, key);

	if (!known) {
		known = g_new0(struct enx_violation, 1);
		*known = (struct enx_violation){ .unit = g_strdup(report->unit),
						 .first = report->last };
		g_hash_table_insert(reading->found, g_strdup(key), known);
		g_ptr_array_add(reading->history->violations, known);
	} else {
		g_hash_table_unref(known->fields);
		g_free(known->id);
	}
	known->id = id;
	known->sites +=
		g_hash_table_add(reading->sites, g_strconcat(id, key, NULL));
	known->fields = g_hash_table_ref(report->fields);
	known->last = report->last;
	known->count += times;
	known->fresh = true;
	if (!strcmp(action, "audit"))
		known->audits += times;
	if (!strcmp(action, "kill")) {
		known->kills += times;
		known->last_kill = report->last;
	}
}

static void read_report(struct reading *reading, char *text, bool repeated)
{
	g_autofree char *writer =
		enx_entry_field(reading->journal, "_SYSTEMD_UNIT");
	g_autoptr(GHashTable) fields = enx_fields_parse(text);
	struct enx_violation report = {
		.unit = g_hash_table_lookup(fields, "unit"), .fields = fields
	};

	/* The module's own line for it is in the kernel's log. */
	if (writer && report.unit)
		return;
	report.unit = report.unit ?: writer;
	sd_journal_get_realtime_usec(reading->journal, &report.last);
	if ((!reading->query.unit ||
	     enx_unit_covers(reading->query.unit, report.unit)) &&
	    g_hash_table_contains(fields, "reason"))
		add_report(reading, &report,
			   repeated ? read_count(enx_violation_field(&report,
								     "times")) :
				      1);
}

static char *after(char *text, const char *prefix)
{
	return text && g_str_has_prefix(text, prefix) ? text + strlen(prefix) :
							NULL;
}

static void read_entry(struct reading *reading)
{
	g_autofree char *message = enx_entry_field(reading->journal, "MESSAGE");
	char *rest;

	if ((rest = after(message, "enx: violation ")))
		read_report(reading, rest, false);
	else if ((rest = after(message, "enx: repeated ")))
		read_report(reading, rest, true);
	else if ((rest = after(message, "enx: dropped reports=")))
		reading->history->dropped += read_count(rest);
}

static int by_last(const void *left, const void *right)
{
	const struct enx_violation *const *a = left, *const *b = right;

	return ((*a)->last > (*b)->last) - ((*a)->last < (*b)->last);
}

static void catch_up(struct reading *reading)
{
	while (sd_journal_next(reading->journal) > 0)
		read_entry(reading);
	g_ptr_array_sort(reading->history->violations, by_last);
}

/* The pause gathers a burst of reports into one update. */
static void follow(struct reading *reading)
{
	while (reading->query.follow(reading->history,
				     reading->query.context) &&
	       sd_journal_wait(reading->journal, UINT64_MAX) >= 0) {
		g_usleep(G_USEC_PER_SEC);
		catch_up(reading);
	}
}

bool enx_journal_read(struct enx_query query, struct enx_history *history)
{
	g_autoptr(GHashTable) found =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) sites =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct reading reading = { enx_entries_open(), query, found, sites,
				   history };

	*history = (struct enx_history){ g_ptr_array_new(), 0 };
	if (!reading.journal && !query.quiet)
		enx_complain(
			"the journal",
			geteuid() ?
				"it cannot be read; run enx as root, or join the group systemd-journal" :
				"there is none; look for \"enx: violation\" in dmesg");
	if (!reading.journal)
		return false;
	/* Begins to watch, so that no entry falls between reading and waiting.
	 */
	if (query.follow)
		sd_journal_get_fd(reading.journal);
	enx_entries_match(reading.journal, "_TRANSPORT", "kernel");
	sd_journal_add_disjunction(reading.journal);
	enx_entries_match(reading.journal, "_TRANSPORT", "stdout");
	if (query.unit && !enx_unit_is_template(query.unit))
		enx_entries_match(reading.journal, "_SYSTEMD_UNIT", query.unit);
	sd_journal_seek_realtime_usec(reading.journal, query.since);
	catch_up(&reading);
	if (query.follow)
		follow(&reading);
	sd_journal_close(reading.journal);
	return true;
}

char *enx_journal_explain(const char *unit, uint64_t since)
{
	sd_journal *journal = enx_entries_open();
	char *best = NULL;
	bool ours = false;

	if (!journal)
		return NULL;
	enx_entries_match(journal, "_SYSTEMD_UNIT", unit);
	sd_journal_seek_realtime_usec(journal, since);
	while (!ours && sd_journal_next(journal) > 0) {
		g_free(best);
		best = enx_entry_field(journal, "MESSAGE");
		ours = after(best, "enx: ") || after(best, "ERROR: ld.so: ");
	}
	sd_journal_close(journal);
	return best;
}
