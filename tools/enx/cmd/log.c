// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>

#include <enx/exemptions.h>

#include "commands.h"
#include "tools/enx/systemd/config.h"
#include "tools/enx/policy/symbols.h"
#include "tools/enx/systemd/unit.h"

static const char usage[] =
	"Usage: enx log [--hours N] [--json] [UNIT]\n"
	"\n"
	"Lists the violations in the journal, one entry for each site, the latest last.\n"
	"\n"
	"  --hours N  only those of the last N hours\n"
	"\n"
	"Exit status: 0, or 2 if the journal cannot be read.\n";

static void put_time(json_object *record, const char *key,
		     uint64_t microseconds)
{
	g_autoptr(GDateTime) time =
		g_date_time_new_from_unix_local(microseconds / G_USEC_PER_SEC);
	g_autofree char *text = time ? g_date_time_format_iso8601(time) : NULL;

	enx_put_text(record, key, text);
}

static bool is_allowed(const struct enx_violation *violation)
{
	struct enx_config config;
	g_auto(GStrv) ids = enx_config_of(violation->unit, &config) ?
				    enx_config_allowed_ids(&config) :
				    NULL;

	return ids && g_strv_contains((const char *const *)ids, violation->id);
}

/* `unit` is the enabled one that it happened in, or NULL. */
static char *advise(const struct enx_violation *violation, const char *unit)
{
	g_autofree char *name = !unit		   ? NULL :
				strchr(unit, '\\') ? g_shell_quote(unit) :
						     g_strdup(unit);
	const char *check = enx_violation_field(violation, "check");
	const char *reason = enx_violation_field(violation, "reason");
	const char *call = enx_violation_field(violation, "syscall");

	if (unit && is_allowed(violation))
		return g_strdup(
			"This site is allowed, from the unit's next start on.");
	if (!strcmp(enx_violation_field(violation, "cure"), ENX_CURE_SWITCH))
		return g_strdup_printf(
			"A forged stack looks like this, and so does a coroutine. If the program is known to use those, set %s.",
			unit ? "switch-stacks = yes for the unit" :
			       ENX_CURE_SWITCH);
	if (*enx_violation_field(violation, "hint"))
		return g_strdup_printf(
			"Injected code looks like this, and so does a JIT. If the program is known to have one, turn it off or set %s.",
			unit ? "jit = yes for the unit" : "ENX_JIT=1");
	if (!strcmp(reason, "removed"))
		return g_strdup_printf(
			"You have removed this call. If ordinary work needs it, add +%s to %s.",
			call, unit ? "the unit's syscalls" : "ENX_SYSCALLS");
	if (!strcmp(reason, "not-in-table"))
		return g_strdup_printf(
			"Treat it as an attack, unless ordinary work causes it, as with a script that makes calls by number. Then add +%s to %s.",
			call, unit ? "the unit's syscalls" : "ENX_SYSCALLS");
	if (!strcmp(reason, "unlisted-program"))
		return g_strdup_printf(
			"Treat it as an attack, unless ordinary work starts that program. Then add this line to the profile: exec %s",
			enx_violation_field(violation, "program"));
	if (!strcmp(reason, "wrong-order"))
		return g_strdup_printf(
			"Treat it as an attack, unless ordinary work causes it. Then run enx learn --flow over that work, or set %sflow.",
			unit ? "the unit's audit = " : "ENX_AUDIT=");
	if (!strcmp(reason, "unlearned-edge"))
		return g_strdup(
			"Training did not see this call. If ordinary work causes it, run enx learn again over that work.");
	if (!*enx_violation_field(violation, "id"))
		return g_strdup_printf(
			"Treat it as an attack. If the program does this by design, no one site can be exempted: set %s%s.",
			unit ? "the unit's audit = " : "ENX_AUDIT=", check);
	if (unit)
		return g_strdup_printf(
			"Treat it as an attack, unless ordinary work causes it. Then run: enx allow --now %s %s",
			name, violation->id);
	return g_strdup_printf(
		"Treat it as an attack, unless ordinary work causes it. Then set ENX_ALLOW=%s",
		violation->id);
}

static char *describe(json_object *record,
		      const struct enx_violation *violation)
{
	static const char *const copied[] = { "check", "reason", "syscall",
					      "exe" };
	static const char *const details[] = { "argument", "program", "after",
					       "cure" };
	g_autofree char *unit =
		violation->unit &&
				g_str_has_suffix(violation->unit, ".service") ?
			enx_unit_enabled_as(violation->unit) :
			NULL;

	enx_put_text(record, "id", violation->id);
	enx_put_text(record, "unit", violation->unit);
	enx_put_number(record, "count", violation->count);
	enx_put_number(record, "kills", violation->kills);
	put_time(record, "first", violation->first);
	put_time(record, "last", violation->last);
	for (size_t i = 0; i < G_N_ELEMENTS(copied); i++)
		enx_put_text(record, copied[i],
			     enx_violation_field(violation, copied[i]));
	for (size_t i = 0; i < G_N_ELEMENTS(details); i++)
		enx_put_text(
			record, details[i],
			g_hash_table_lookup(violation->fields, details[i]));
	enx_symbols_describe(record, violation);
	return advise(violation, unit);
}

static void print_history(const struct enx_history *history, bool json)
{
	json_object *report = json_object_new_object();
	json_object *list = enx_put_list(report, "violations");

	for (guint i = 0; i < history->violations->len; i++) {
		json_object *record = enx_add_record(list);
		g_autofree char *advice =
			describe(record, history->violations->pdata[i]);

		if (!json) {
			enx_print(record, false);
			fputs("  ", stdout);
			enx_print_plain(advice);
			fputs("\n\n", stdout);
		}
		enx_put_text(record, "advice", advice);
	}
	if (!json)
		enx_put_number(report, "violations", history->violations->len);
	enx_put_number(report, "dropped", history->dropped);
	enx_print(report, json);
}

int enx_log_command(int argc, char **argv)
{
	gboolean json = false;
	char *age = NULL;
	const GOptionEntry options[] = {
		ENX_VALUE("hours", &age),
		ENX_FLAG("json", &json),
		{ 0 },
	};
	const char *given = *enx_options_parse(
		argc, argv,
		&(struct enx_syntax){ usage, options, 0, 1, "name one unit",
				      false });
	const struct enx_unit *unit = given ? enx_unit_open(given) : NULL;
	struct enx_history history;
	guint64 hours = 0;

	if (age &&
	    !g_ascii_string_to_unsigned(age, 10, 1, 100000, &hours, NULL))
		enx_quit(EXIT_USAGE, "--hours",
			 "expected a whole number from 1 to 100000");
	if ((given && !unit) ||
	    !enx_journal_read(
		    unit ? unit->name : NULL,
		    hours ? g_get_real_time() - hours * G_TIME_SPAN_HOUR : 0,
		    &history))
		return EXIT_USAGE;
	print_history(&history, json);
	return EXIT_SUCCESS;
}
