// SPDX-License-Identifier: MIT
#include "ledger.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "tools/enx/base/fields.h"
#include "tools/enx/base/files.h"
#include "tools/enx/base/times.h"
#include "tools/enx/systemd/journal.h"
#include "tools/enx/systemd/unit.h"

#define UNITS "/proc/enx/units"

/* The fields of each line about the unit. An older module has no such file. */
static GPtrArray *read_lines(const char *unit)
{
	GPtrArray *found = g_ptr_array_new_with_free_func(
		(GDestroyNotify)g_hash_table_unref);
	g_auto(GStrv) lines = enx_file_lines(UNITS);

	for (char **line = lines; *line; line++) {
		g_autoptr(GHashTable) fields = enx_fields_parse(*line);

		if (enx_unit_covers(unit, g_hash_table_lookup(fields, "unit")))
			g_ptr_array_add(found, g_hash_table_ref(fields));
	}
	return found;
}

static int64_t number(GHashTable *fields, const char *key)
{
	return strtoll(g_hash_table_lookup(fields, key) ?: "0", NULL, 10);
}

static void add_line(struct enx_ledger *ledger, GHashTable *fields)
{
	const char *program = g_hash_table_lookup(fields, "program");
	uint64_t last_kill = number(fields, "last_kill"),
		 switched = number(fields, "switched");

	ledger->from_module = true;
	ledger->kills += number(fields, "kills");
	ledger->audits += number(fields, "audits");
	ledger->unprotected += number(fields, "unprotected");
	ledger->calls += number(fields, "calls");
	ledger->last_kill = MAX(ledger->last_kill, last_kill);
	ledger->switched = MAX(ledger->switched, switched);
	for (int i = 0; i < ENX_RELAXATION_COUNT; i++)
		ledger->relaxed[i] += number(fields, enx_relaxation_word(i));
	if (program)
		enx_add_once(ledger->programs, program);
}

struct enx_ledger enx_ledger_read(const char *unit)
{
	struct enx_ledger ledger = { .programs = json_object_new_array() };
	g_autoptr(GPtrArray) lines = read_lines(unit);

	for (guint i = 0; i < lines->len; i++)
		add_line(&ledger, lines->pdata[i]);
	return ledger;
}

struct enx_ledger enx_ledger_of(const char *service,
				const struct enx_census *census)
{
	const struct enx_protection *daemon =
		census->first ? &census->first->protection : NULL;
	struct enx_query query = { .unit = service,
				   .since = enx_time_of_boot(),
				   .quiet = true };
	struct enx_ledger ledger = enx_ledger_read(service);
	struct enx_history history;

	if (ledger.from_module &&
	    !(daemon && daemon->active && !daemon->enrolled))
		return ledger;
	ledger = (struct enx_ledger){ .programs = ledger.programs,
				      .from_journal = enx_journal_read(
					      query, &history) };
	for (guint i = 0; i < history.violations->len; i++) {
		const struct enx_violation *violation =
			history.violations->pdata[i];

		ledger.kills += violation->kills;
		ledger.audits += violation->audits;
		ledger.last_kill = MAX(ledger.last_kill, violation->last_kill);
	}
	return ledger;
}

char **enx_ledger_list(const char *unit)
{
	g_autoptr(GStrvBuilder) names = g_strv_builder_new();
	g_autoptr(GPtrArray) lines = read_lines(unit);

	for (guint i = 0; i < lines->len; i++)
		if (g_hash_table_contains(lines->pdata[i], "kills"))
			g_strv_builder_add(
				names,
				g_hash_table_lookup(lines->pdata[i], "unit"));
	return g_strv_builder_end(names);
}

int enx_ledger_switch(const char *service, bool audit)
{
	g_autofree char *command =
		g_strconcat(audit ? "audit " : "end ", service, NULL);
	int fd = open(UNITS, O_WRONLY | O_CLOEXEC);
	int error =
		fd < 0 || write(fd, command, strlen(command)) < 0 ? errno : 0;

	if (fd >= 0)
		close(fd);
	return error;
}
