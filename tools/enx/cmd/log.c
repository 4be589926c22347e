// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "commands.h"
#include "tools/enx/base/times.h"
#include "tools/enx/status/advice.h"
#include "tools/enx/status/evidence.h"
#include "tools/enx/systemd/unit.h"

static const char usage[] =
	"Usage: enx log [OPTION...] [UNIT]\n"
	"\n"
	"Lists the violations in the journal, one entry for each site, the latest last.\n"
	"\n"
	"  --since TIME  only those since an age (90m, 7d), a date, or a date and time\n"
	"  --hours N     only those of the last N hours\n"
	"  --by-cause    one entry for all the sites that one setting would cure\n"
	"  --follow      the same, and print an entry again whenever its count grows\n"
	"  --json        report as JSON; with --follow, as JSON lines\n"
	"  --json-lines  one line of JSON for each cause, and no summary\n"
	"\n"
	"Exit status: 0, or 2 if the journal cannot be read.\n";

enum form {
	TEXT,
	JSON,
	LINES
};

/* Gives the entry, which is still to be printed if the form is JSON. */
static json_object *print_entry(const struct enx_violation *violation,
				enum form form)
{
	json_object *record = json_object_new_object();
	g_autofree char *advice = enx_advice_describe(record, violation);

	if (form == TEXT) {
		enx_print(record, false);
		fputs("  ", stdout);
		enx_print_plain(advice);
		fputs("\n\n", stdout);
	}
	enx_put_text(record, "advice", advice);
	if (form == LINES)
		enx_print_line(record);
	return record;
}

static bool print_news(struct enx_history *history, void *form)
{
	for (guint i = 0; i < history->violations->len; i++) {
		struct enx_violation *violation = history->violations->pdata[i];

		if (violation->fresh)
			json_object_put(
				print_entry(violation, *(enum form *)form));
		violation->fresh = false;
	}
	return !fflush(stdout) && !ferror(stdout);
}

static void print_history(const struct enx_history *history, enum form form,
			  bool ran)
{
	json_object *report = json_object_new_object();
	json_object *list = enx_put_list(report, "violations");

	for (guint i = 0; i < history->violations->len; i++)
		json_object_array_add(
			list, print_entry(history->violations->pdata[i], form));
	if (!ran)
		enx_put_flag(report, "ran_under_enx", false);
	else if (form == TEXT)
		enx_put_number(report, "violations", history->violations->len);
	enx_put_number(report, "dropped", history->dropped);
	if (form != LINES)
		enx_print(report, form == JSON);
}

static uint64_t read_start(const char *since, const char *age)
{
	guint64 hours;

	if (since && age)
		enx_quit(EXIT_USAGE, "log",
			 "choose one of --since and --hours");
	if (!age)
		return since ? enx_time_parse("--since", since) : 0;
	if (!g_ascii_string_to_unsigned(age, 10, 1, 100000, &hours, NULL))
		enx_quit(EXIT_USAGE, "--hours",
			 "expected a whole number from 1 to 100000");
	return g_get_real_time() - hours * G_TIME_SPAN_HOUR;
}

static bool vouch_for(const char *unit)
{
	bool ran = !unit || enx_evidence_has_run(unit);

	if (!ran)
		enx_complain(
			unit,
			"as far as the module and the journal go back, it has never run under enx; see enx enable --audit --now");
	return ran;
}

int enx_log_command(int argc, char **argv)
{
	gboolean json = false, lines = false, follow = false, by_cause = false;
	char *age = NULL, *since = NULL;
	const GOptionEntry options[] = {
		ENX_VALUE("since", &since),
		ENX_VALUE("hours", &age),
		ENX_FLAG("by-cause", &by_cause),
		ENX_FLAG("follow", &follow),
		ENX_FLAG("json", &json),
		ENX_FLAG("json-lines", &lines),
		{ 0 },
	};
	const char *given = *enx_options_parse(
		argc, argv,
		&(struct enx_syntax){ usage, options, 0, 1, "name one unit",
				      false });
	const struct enx_unit *unit = given ? enx_unit_open(given) : NULL;
	enum form form = lines || (json && follow) ? LINES : json ? JSON : TEXT;
	struct enx_query query = {
		.unit = unit ? unit->name : NULL,
		.since = read_start(since, age),
		.by_cause = by_cause || follow || lines,
		.follow = follow ? print_news : NULL,
		.context = &form,
	};
	struct enx_history history;

	if (given && !unit)
		return EXIT_USAGE;
	if (follow)
		vouch_for(query.unit);
	if (!enx_journal_read(query, &history))
		return EXIT_USAGE;
	/* Following ends only in an error. */
	if (follow)
		return EXIT_USAGE;
	print_history(&history, form,
		      history.violations->len || vouch_for(query.unit));
	return EXIT_SUCCESS;
}
