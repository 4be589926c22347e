// SPDX-License-Identifier: MIT
#include "evidence.h"

#include <string.h>

#include "advice.h"
#include "record.h"
#include "rotations.h"
#include "tools/enx/base/times.h"
#include "tools/enx/settings/config-file.h"
#include "tools/enx/settings/stored.h"
#include "tools/enx/systemd/runs.h"

/* Over all of a unit's services. */
struct evidence {
	struct enx_ledger ledger; /* with the running processes added */
	struct enx_runs runs;
	uint64_t since;
	json_object *tallies;
	GHashTable *logs;
	unsigned int relaxations, objections;
	int rotations, unprotected;
	int64_t open; /* causes of violations that would kill */
	bool running, reloads, enforcing, exposed;
};

bool enx_evidence_has_run(const char *unit)
{
	g_autoptr(GArray) services =
		enx_systemd_runs() ? enx_systemd_services(unit) : NULL;
	g_autofree char *owner = enx_unit_enabled_as(unit);
	bool never_restarted = false;
	struct enx_history history;
	struct enx_census census;

	if (!services || enx_ledger_read(unit).from_module)
		return true;
	enx_for_each_service(service, services) {
		if (!enx_census_take(service, &census) ||
		    (census.first && census.first->protection.active))
			return true;
		never_restarted |= owner && census.first;
	}
	/* Starting a unit that runs already prepares its maps too. */
	if (!never_restarted && enx_runs_were_prepared(unit))
		return true;
	enx_journal_read((struct enx_query){ .unit = unit, .quiet = true },
			 &history);
	return history.violations->len;
}

static void add_member(struct evidence *evidence,
		       const struct enx_member *member)
{
	const struct enx_protection *process = &member->protection;
	uint64_t age = (uint64_t)(enx_task_age(&member->task) * G_USEC_PER_SEC);
	uint64_t span = g_get_real_time() - evidence->since;

	evidence->unprotected += !!member->cause;
	evidence->ledger.relaxed[ENX_RELAX_UNPROTECTED_HELPER] +=
		member->helper && member->cause;
	if (!process->active)
		return;
	if (member->task.exe)
		enx_add_once(evidence->ledger.programs, member->task.exe);
	enx_record_tallies(evidence->tallies, member->task.pid);
	enx_rotations_find_logs(member->task.pid, evidence->logs);
	evidence->relaxations |= enx_process_relaxations(process);
	for (int i = 0; i < ENX_RELAXATION_COUNT; i++)
		evidence->ledger.relaxed[i] += process->relaxed[i];
	/* Its start may be older than the journal, or than the time in
	 * question. */
	if (member->daemon)
		evidence->runs.length =
			MAX(evidence->runs.length, MIN(age, span));
}

static bool add_service(struct evidence *evidence,
			const struct enx_service *service)
{
	struct enx_health health;

	if (!enx_health_take(service, 0, &health))
		return false;
	evidence->reloads |= service->reloads;
	evidence->enforcing |= !g_strcmp0(enx_record_mode(&health), "enforce");
	evidence->exposed |= health.census.state == ENX_UNPROTECTED;
	evidence->relaxations |= health.census.reasons;
	evidence->objections |= health.census.reasons & ~health.accepted;
	enx_for_each_member(member, &health.census)
		if (member->daemon || member->helper)
			add_member(evidence, member);
	return true;
}

static bool gather(struct evidence *evidence, const char *unit)
{
	g_autoptr(GArray) services = enx_systemd_services(unit);
	GHashTableIter next;
	void *log;

	if (!services)
		return false;
	enx_for_each_service(service, services)
		evidence->running |= service->active;
	evidence->runs =
		enx_runs_read(unit, evidence->since, evidence->running);
	enx_for_each_service(service, services)
		if (!add_service(evidence, service))
			return false;
	for (g_hash_table_iter_init(&next, evidence->logs);
	     g_hash_table_iter_next(&next, &log, NULL);) {
		int count = enx_rotations_count(log, evidence->since);

		evidence->rotations = MAX(evidence->rotations, count);
	}
	for (int i = 0; i < ENX_RELAXATION_COUNT; i++)
		evidence->relaxations |=
			(unsigned int)!!evidence->ledger.relaxed[i] << i;
	return true;
}

/* A call that has been removed with an error to fail with kills nothing. */
static bool would_kill(const struct enx_violation *violation,
		       const struct enx_config *config)
{
	return !enx_advice_is_allowed(violation) &&
	       !(config->narrowing.error &&
		 !strcmp(enx_violation_field(violation, "reason"), "removed"));
}

static void put_violations(json_object *record, struct evidence *evidence,
			   const struct enx_history *history,
			   const struct enx_config *config)
{
	json_object *list = enx_put_list(record, "violations");

	for (guint i = 0; i < history->violations->len; i++) {
		const struct enx_violation *violation =
			history->violations->pdata[i];
		json_object *entry = enx_add_record(list);
		g_autofree char *advice = enx_advice_describe(entry, violation);
		bool fatal = would_kill(violation, config);

		json_object_object_del(entry, "value");
		json_object_object_del(entry, "frames");
		json_object_object_del(entry, "objects");
		enx_put_flag(entry, "would_kill", fatal);
		enx_put_text(entry, "advice", advice);
		evidence->open += fatal;
	}
}

static void doubt(json_object *list, bool holds, const char *word,
		  const char *advice)
{
	json_object *record = holds ? enx_add_record(list) : NULL;

	if (!record)
		return;
	enx_put_text(record, "doubt", word);
	enx_put_text(record, "advice", advice);
}

static void put_doubts(json_object *list, const struct evidence *evidence,
		       bool audit, uint64_t least_hours)
{
	doubt(list, evidence->open, "violations",
	      "each would kill a process; cure or allow it, and restart");
	doubt(list,
	      evidence->exposed ||
		      evidence->objections & ENX_RELAXED(UNPROTECTED_HELPER),
	      "unprotected", "a process is not checked at all; see enx status");
	doubt(list, audit && evidence->enforcing, "not-in-audit",
	      "it still enforces; restart it");
	doubt(list,
	      !evidence->runs.length ||
		      evidence->runs.length < least_hours * G_TIME_SPAN_HOUR,
	      "too-short",
	      "let it run for longer, so that it meets its daily jobs");
	doubt(list, evidence->reloads && !evidence->runs.reloads, "no-reload",
	      "run systemctl reload on it");
	doubt(list, g_hash_table_size(evidence->logs) && !evidence->rotations,
	      "no-rotation", "rotate its logs, as with logrotate --force");
}

static void put_counts(json_object *record, const struct evidence *evidence,
		       bool audit)
{
	int64_t seconds = (int64_t)(evidence->runs.length / G_USEC_PER_SEC);
	int64_t calls =
		evidence->ledger.calls +
		json_object_get_int64(json_object_object_get(evidence->tallies,
							     "by_wrapper")) +
		json_object_get_int64(
			json_object_object_get(evidence->tallies, "sent_back"));

	enx_put_time(record, "since", evidence->since);
	enx_put_number(record, "audit_seconds",
		       audit && !evidence->enforcing && !evidence->exposed ?
			       seconds :
			       0);
	if (!audit)
		enx_put_number(record, "enforce_seconds", seconds);
	enx_put_number(record, "starts", evidence->runs.starts);
	enx_put_number(record, "reloads", evidence->runs.reloads);
	enx_put_number(record, "logs", g_hash_table_size(evidence->logs));
	enx_put_number(record, "rotations", evidence->rotations);
	if (evidence->ledger.from_module)
		enx_put_number(record, "calls_checked", calls);
	enx_put_number(record, "unprotected", evidence->unprotected);
	json_object_object_add(record, "programs", evidence->ledger.programs);
	enx_record_relaxations(record, evidence->relaxations,
			       evidence->ledger.relaxed);
}

int enx_evidence_weigh(json_object *record, const char *unit, uint64_t since,
		       uint64_t least_hours)
{
	g_autoptr(GHashTable) logs =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autofree char *owner = enx_unit_enabled_as(unit);
	struct evidence evidence = { .ledger = enx_ledger_read(unit),
				     .tallies = json_object_new_object(),
				     .logs = logs };
	struct enx_history history;
	struct enx_config config;
	json_object *doubts;
	uint64_t start;
	bool audit, safe;

	if (!enx_config_of(unit, &config))
		return -1;
	audit = config.audit || evidence.ledger.switched;
	start = config.audit == audit ? enx_stored_mode_time(owner) :
					evidence.ledger.switched;
	evidence.since = MAX(since, start);
	if (!gather(&evidence, unit) ||
	    !enx_journal_read(
		    (struct enx_query){ .unit = unit, .since = evidence.since },
		    &history))
		return -1;
	enx_put_text(record, "unit", unit);
	/* Its place comes first, and its value last. */
	enx_put_text(record, "verdict", "");
	enx_put_text(record, "mode", audit ? "audit" : "enforce");
	put_counts(record, &evidence, audit);
	put_violations(record, &evidence, &history, &config);
	doubts = enx_put_list(record, "doubts");
	put_doubts(doubts, &evidence, audit, least_hours);
	safe = !json_object_array_length(doubts);
	enx_put_text(record, "verdict",
		     safe	   ? "safe" :
		     evidence.open ? "unsafe" :
				     "unproven");
	return safe;
}
