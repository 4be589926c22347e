// SPDX-License-Identifier: MIT
#include "journal.h"

#include <string.h>
#include <systemd/sd-journal.h>
#include <unistd.h>

#include <enx/settings.h>

#include "tools/common/message.h"
#include "unit.h"

struct reading {
	sd_journal *journal;
	const char *unit;
	GHashTable *found; /* by unit and ID */
	struct enx_history *history;
};

const char *enx_violation_field(const struct enx_violation *violation,
				const char *key)
{
	return g_hash_table_lookup(violation->fields, key) ?: "";
}

static char *entry_field(sd_journal *journal, const char *name)
{
	size_t size, skip = strlen(name) + 1;
	const void *data;

	return sd_journal_get_data(journal, name, &data, &size) < 0 ?
		       NULL :
		       g_strndup((const char *)data + skip, size - skip);
}

/* Undoes \xNN, in place. */
static char *unescape(char *text)
{
	char *to = text;

	for (const char *at = text; *at; at++) {
		if (g_str_has_prefix(at, "\\x") && g_ascii_isxdigit(at[2]) &&
		    g_ascii_isxdigit(at[3])) {
			*to++ = g_ascii_xdigit_value(at[2]) << 4 |
				g_ascii_xdigit_value(at[3]);
			at += 3;
		} else {
			*to++ = *at;
		}
	}
	*to = '\0';
	return text;
}

/*
 * A process writes all that follows `syscall` itself, so the first of two
 * fields holds, and the unit must come before.
 */
static GHashTable *parse_fields(char *text)
{
	GHashTable *fields =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);

	while (text && strchr(text, '=')) {
		const char *key = strsep(&text, "=");
		bool quoted = *text == '"';
		char *value;

		text += quoted;
		value = strsep(&text, quoted ? "\"" : " ");
		text += quoted && text && *text;
		if (g_hash_table_contains(fields, key) ||
		    (!strcmp(key, "unit") &&
		     g_hash_table_contains(fields, "syscall")))
			continue;
		g_hash_table_insert(fields, g_strdup(key),
				    g_strdup(quoted ? unescape(value) : value));
	}
	return fields;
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

static bool belongs_to(const char *wanted, const char *unit)
{
	g_autofree char *template = unit && g_str_has_suffix(unit, ".service") ?
					    enx_unit_template(unit) :
					    NULL;

	return !wanted || !g_strcmp0(unit, wanted) ||
	       !g_strcmp0(template, wanted);
}

static int64_t read_count(const char *text)
{
	return CLAMP(g_ascii_strtoll(text, NULL, 10), 0, G_MAXUINT32);
}

static void add_report(struct reading *reading,
		       const struct enx_violation *report, int64_t times)
{
	g_autofree char *id = identify(report);
	g_autofree char *key = g_strconcat(
		id, " ", report->unit ?: enx_violation_field(report, "exe"),
		NULL);
	struct enx_violation *known = g_hash_table_lookup(reading->found, key);

	if (!known) {
		known = g_new0(struct enx_violation, 1);
		*known = (struct enx_violation){ .id = g_strdup(id),
						 .unit = g_strdup(report->unit),
						 .first = report->last };
		g_hash_table_insert(reading->found, g_strdup(key), known);
		g_ptr_array_add(reading->history->violations, known);
	} else {
		g_hash_table_unref(known->fields);
	}
	known->fields = g_hash_table_ref(report->fields);
	known->last = report->last;
	known->count += times;
	if (!strcmp(enx_violation_field(report, "action"), "kill"))
		known->kills += times;
}

static void read_report(struct reading *reading, char *text, bool repeated)
{
	g_autofree char *writer =
		entry_field(reading->journal, "_SYSTEMD_UNIT");
	g_autoptr(GHashTable) fields = parse_fields(text);
	struct enx_violation report = {
		.unit = g_hash_table_lookup(fields, "unit"), .fields = fields
	};

	/* The module's own line for it is in the kernel's log. */
	if (writer && report.unit)
		return;
	report.unit = report.unit ?: writer;
	sd_journal_get_realtime_usec(reading->journal, &report.last);
	if (belongs_to(reading->unit, report.unit) &&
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
	g_autofree char *message = entry_field(reading->journal, "MESSAGE");
	char *rest;

	if ((rest = after(message, "enx: violation ")))
		read_report(reading, rest, false);
	else if ((rest = after(message, "enx: repeated ")))
		read_report(reading, rest, true);
	else if ((rest = after(message, "enx: dropped reports=")))
		reading->history->dropped += read_count(rest);
}

static void match(sd_journal *journal, const char *field, const char *value)
{
	g_autofree char *term = g_strconcat(field, "=", value, NULL);

	sd_journal_add_match(journal, term, 0);
}

/* Without the right, the journal only looks empty. */
static sd_journal *open_journal(void)
{
	sd_journal *journal = NULL;

	if (sd_journal_open(&journal,
			    SD_JOURNAL_LOCAL_ONLY | SD_JOURNAL_SYSTEM) >= 0 &&
	    sd_journal_next(journal) > 0)
		return journal;
	sd_journal_close(journal);
	return NULL;
}

static int by_last(const void *left, const void *right)
{
	const struct enx_violation *const *a = left, *const *b = right;

	return ((*a)->last > (*b)->last) - ((*a)->last < (*b)->last);
}

bool enx_journal_read(const char *unit, uint64_t since,
		      struct enx_history *history)
{
	g_autoptr(GHashTable) found =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct reading reading = { open_journal(), unit, found, history };

	*history = (struct enx_history){ g_ptr_array_new(), 0 };
	if (!reading.journal) {
		enx_complain(
			"the journal",
			geteuid() ?
				"it cannot be read; run enx as root, or join the group systemd-journal" :
				"there is none; look for \"enx: violation\" in dmesg");
		return false;
	}
	match(reading.journal, "_TRANSPORT", "kernel");
	sd_journal_add_disjunction(reading.journal);
	match(reading.journal, "_TRANSPORT", "stdout");
	if (unit && !enx_unit_is_template(unit))
		match(reading.journal, "_SYSTEMD_UNIT", unit);
	sd_journal_seek_realtime_usec(reading.journal, since);
	while (sd_journal_next(reading.journal) > 0)
		read_entry(&reading);
	sd_journal_close(reading.journal);
	g_ptr_array_sort(history->violations, by_last);
	return true;
}

char *enx_journal_explain(const char *unit, uint64_t since)
{
	sd_journal *journal = open_journal();
	char *best = NULL;
	bool ours = false;

	if (!journal)
		return NULL;
	match(journal, "_SYSTEMD_UNIT", unit);
	sd_journal_seek_realtime_usec(journal, since);
	while (!ours && sd_journal_next(journal) > 0) {
		g_free(best);
		best = entry_field(journal, "MESSAGE");
		ours = after(best, "enx: ") || after(best, "ERROR: ld.so: ");
	}
	sd_journal_close(journal);
	return best;
}
