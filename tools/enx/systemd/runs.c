// SPDX-License-Identifier: MIT
#include "runs.h"

#include <string.h>
#include <systemd/sd-messages.h>

#include "entries.h"
#include "unit.h"

#define PREPARE "enx-prepare@"

static const char *const events[] = {
	SD_MESSAGE_UNIT_STARTED_STR,	    SD_MESSAGE_UNIT_RELOADED_STR,
	SD_MESSAGE_UNIT_STOPPED_STR,	    SD_MESSAGE_UNIT_SUCCESS_STR,
	SD_MESSAGE_UNIT_FAILURE_RESULT_STR,
};

struct timeline {
	struct enx_runs runs;
	GHashTable *running; /* the names of instances */
	uint64_t time; /* of the last event */
	sd_id128_t boot;
};

static sd_journal *open_events(size_t count)
{
	sd_journal *journal = enx_entries_open();

	if (journal)
		enx_entries_match(journal, "_PID", "1");
	for (size_t i = 0; journal && i < count; i++)
		enx_entries_match(journal, "MESSAGE_ID", events[i]);
	return journal;
}

/* A run that a crash of the machine has ended counts up to its last event. */
static void advance(struct timeline *line, uint64_t time, sd_id128_t boot)
{
	if (!sd_id128_equal(boot, line->boot))
		g_hash_table_remove_all(line->running);
	if (g_hash_table_size(line->running) && time > line->time)
		line->runs.length += time - line->time;
	line->time = time;
	line->boot = boot;
}

static void read_event(struct timeline *line, sd_journal *journal,
		       const char *unit)
{
	g_autofree char *name = enx_entry_field(journal, "UNIT");
	g_autofree char *event = enx_entry_field(journal, "MESSAGE_ID");
	g_autofree char *result = enx_entry_field(journal, "JOB_RESULT");
	uint64_t time, unused;
	sd_id128_t boot;

	if (sd_journal_get_realtime_usec(journal, &time) < 0 ||
	    sd_journal_get_monotonic_usec(journal, &unused, &boot) < 0)
		return;
	advance(line, time, boot);
	if (!enx_unit_covers(unit, name))
		return;
	if (!g_strcmp0(event, SD_MESSAGE_UNIT_RELOADED_STR)) {
		line->runs.reloads += !g_strcmp0(result, "done");
	} else if (!g_strcmp0(event, SD_MESSAGE_UNIT_STARTED_STR)) {
		line->runs.starts++;
		g_hash_table_add(line->running, g_strdup(name));
	} else {
		g_hash_table_remove(line->running, name);
	}
}

struct enx_runs enx_runs_read(const char *unit, uint64_t since, bool running)
{
	g_autoptr(GHashTable) names =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	sd_journal *journal = open_events(G_N_ELEMENTS(events));
	struct timeline line = { .running = names };
	sd_id128_t boot;

	if (!journal)
		return line.runs;
	sd_journal_seek_realtime_usec(journal, since);
	while (sd_journal_next(journal) > 0)
		read_event(&line, journal, unit);
	sd_journal_close(journal);
	if (running && sd_id128_get_boot(&boot) >= 0)
		advance(&line, g_get_real_time(), boot);
	return line.runs;
}

bool enx_runs_were_prepared(const char *unit)
{
	sd_journal *journal = open_events(1);
	bool found = false;

	if (journal)
		sd_journal_seek_head(journal);
	while (journal && !found && sd_journal_next(journal) > 0) {
		g_autofree char *name = enx_entry_field(journal, "UNIT");

		found = name && g_str_has_prefix(name, PREPARE) &&
			enx_unit_covers(unit, name + strlen(PREPARE));
	}
	sd_journal_close(journal);
	return found;
}
