// SPDX-License-Identifier: MIT
#include "record.h"

#include <inttypes.h>
#include <string.h>

#include <enx/status.h>

#include "tools/enx/settings/fallback.h"
#include "tools/enx/base/times.h"
#include "tools/enx/base/files.h"
#include "tools/enx/base/module.h"
#include "tools/enx/base/program.h"

const char *const enx_state_words[] = {
	[ENX_FULL] = "full",
	[ENX_REDUCED] = "reduced",
	[ENX_UNPROTECTED] = "unprotected",
	[ENX_STOPPED] = "stopped",
	[ENX_FAILED] = "failed",
};

static void put_mode(json_object *record, const struct enx_protection *process)
{
	enx_put_text(record, "mode",
		     enx_process_audits(process) ? "audit" : "enforce");
}

static void put_set(json_object *record, const char *key, unsigned int set)
{
	json_object *list = enx_put_list(record, key);

	for (int i = 0; i < ENX_RELAXATION_COUNT; i++)
		if (set & 1 << i)
			enx_add_text(list, enx_relaxation_word(i));
}

char *enx_record_counter(enum enx_relaxation which)
{
	return g_strdelimit(
		g_strconcat("relaxed_", enx_relaxation_word(which), NULL), "-",
		'_');
}

void enx_record_relaxations(json_object *record, unsigned int set,
			    const uint64_t *counts)
{
	put_set(record, "relaxations", set);
	for (int i = 0; i < ENX_RELAXATION_COUNT; i++) {
		g_autofree char *key = enx_record_counter(i);

		if (set & 1 << i)
			enx_put_number(record, key, (int64_t)counts[i]);
	}
}

static void put_relaxations_of_service(json_object *record,
				       const struct enx_census *census)
{
	uint64_t counts[ENX_RELAXATION_COUNT] = { 0 };
	unsigned int set = census->reasons;

	enx_for_each_member(member, census) {
		if (!member->daemon && !member->helper)
			continue;
		set |= enx_process_relaxations(&member->protection);
		counts[ENX_RELAX_UNPROTECTED_HELPER] +=
			member->helper && member->cause;
		for (int i = 0; i < ENX_RELAXATION_COUNT; i++)
			counts[i] += member->protection.relaxed[i];
	}
	enx_record_relaxations(record, set, counts);
}

static void put_checks(json_object *record, const char *key, uint32_t checks)
{
	g_autofree char *names = enx_config_name_checks(checks, "");
	g_auto(GStrv) words = g_strsplit(names, ",", 0);
	json_object *list = enx_put_list(record, key);

	for (char **word = words; *word; word++)
		enx_add_text(list, *word);
}

/* Adds each NAME, `sign`, NUMBER to the field of that name. */
static void add_up(json_object *record, char **pairs, char sign)
{
	for (char *number; *pairs; pairs++) {
		number = strchr(*pairs, sign);
		if (!number)
			continue;
		*number++ = '\0';
		enx_put_number(
			record, *pairs,
			strtoll(number, NULL, 10) +
				json_object_get_int64(json_object_object_get(
					record, *pairs)));
	}
}

/* An older module has none. */
void enx_record_tallies(json_object *record, pid_t pid)
{
	g_autofree char *start = g_strdup_printf("pid=%d ", pid);
	static char **lines;

	if (!lines)
		lines = enx_file_lines("/proc/enx/tallies");
	for (char **line = lines; *line; line++) {
		g_auto(GStrv) pairs =
			g_str_has_prefix(*line, start) ?
				g_strsplit(*line + strlen(start), " ", 0) :
				NULL;

		if (pairs)
			add_up(record, pairs, '=');
	}
}

static void put_warnings(json_object *record, const struct enx_member *process)
{
	g_autofree char *exe =
		g_strdup_printf("/proc/%d/exe", process->task.pid);
	json_object *list = enx_put_list(record, "warnings");
	struct enx_elf elf;

	if (enx_program_inspect(exe, &elf) && !elf.position_independent)
		enx_add_text(list, "no-pie");
	if (!process->task.randomised)
		enx_add_text(list, "no-aslr");
	if (process->protection.enrolled && enx_module_awaits_reboot())
		enx_add_text(list, "reboot-pending");
	if (process->protection.blind)
		enx_add_text(list, "unseen-lookups");
	if (process->protection.stale)
		enx_add_text(list, "stale-profile");
}

/* Those that `config` knows to have lapsed go in a list of their own. */
static void put_allowed(json_object *record,
			const struct enx_protection *process,
			const struct enx_config *config)
{
	json_object *allowed = enx_put_list(record, "allowed");
	json_object *lapsed = config ? enx_put_list(record, "lapsed") : NULL;

	for (unsigned int i = 0; i < process->allowed_count; i++) {
		g_autofree char *id =
			g_strdup_printf("%016" PRIx64, process->allowed[i]);

		enx_add_text(config && enx_config_has_lapsed(config, id) ?
				     lapsed :
				     allowed,
			     id);
	}
}

static void put_backend(json_object *record,
			const struct enx_protection *process)
{
	static const char *const backends[] = { ENX_BACKEND_WORDS };
	static const char *const layers[] = { ENX_LAYER_WORDS };
	json_object *denied;

	enx_put_text(record, "backend", backends[process->backend]);
	if (process->backend != ENX_BACKEND_USER)
		return;
	denied = enx_put_list(record, "denied");
	for (size_t i = 0; i < G_N_ELEMENTS(layers); i++)
		if (process->denied & 1U << i)
			enx_add_text(denied, layers[i]);
}

static void put_protection(json_object *record,
			   const struct enx_member *process)
{
	const struct enx_protection *protection = &process->protection;

	enx_put_number(record, "pid", process->task.pid);
	enx_put_text(record, "state",
		     enx_state_words[enx_process_state(protection)]);
	if (!protection->active)
		return;
	put_mode(record, protection);
	enx_put_number(record, "objects", protection->objects);
	enx_put_number(record, "mapless", protection->mapless);
	put_set(record, "reasons", enx_process_reasons(protection));
	put_checks(record, "checks", protection->checks);
	put_checks(record, "audited",
		   enx_process_audits(protection) ? 0 : protection->audit);
	if (protection->syscalls)
		enx_put_number(record, "syscalls", protection->syscalls);
	if (protection->checks & ENX_CHECK_FLOW)
		enx_put_text(record, "flow",
			     protection->flow == ENX_FLOW_LEARNED ? "learned" :
			     protection->flow			  ? "analysed" :
								    "none");
	if (protection->profile) {
		enx_put_flag(record, "profile", true);
		enx_put_number(record, "stale_objects", protection->stale);
	}
	enx_record_tallies(record, process->task.pid);
	put_warnings(record, process);
	if (protection->require_full)
		enx_put_flag(record, "require_full", true);
	enx_record_relaxations(record, enx_process_relaxations(protection),
			       protection->relaxed);
	put_backend(record, protection);
}

void enx_record_process(json_object *record, const struct enx_member *process)
{
	put_protection(record, process);
	if (process->protection.active)
		put_allowed(record, &process->protection, NULL);
}

const char *enx_record_mode(const struct enx_health *health)
{
	const struct enx_member *first = health->census.first;

	if (first && first->protection.active)
		return enx_process_audits(&first->protection) ? "audit" :
								"enforce";
	if (first || !health->enabled)
		return NULL;
	return health->config.audit || health->ledger.switched ? "audit" :
								 "enforce";
}

static void put_history(json_object *record, const struct enx_health *health)
{
	const struct enx_ledger *ledger = &health->ledger;

	if (ledger->from_module || ledger->from_journal) {
		enx_put_number(record, "kills", ledger->kills);
		enx_put_number(record, "audit_reports", ledger->audits);
	}
	enx_put_time(record, "last_kill", ledger->last_kill);
	if (health->recent_kill)
		enx_put_flag(record, "recent_kill", true);
	enx_put_number(record, "unprotected", health->census.unprotected);
	if (ledger->from_module)
		enx_put_number(record, "unprotected_ended",
			       ledger->unprotected);
	enx_put_time(record, "switched", ledger->switched);
	if (health->census.first && enx_fallback_is_on(health->service->name))
		enx_put_flag(record, "after_change", true);
}

void enx_record_service(json_object *record, const struct enx_health *health)
{
	const struct enx_census *census = &health->census;
	json_object *processes;

	enx_put_text(record, "unit", health->service->name);
	enx_put_text(record, "state", enx_state_words[census->state]);
	put_set(record, "reasons", census->reasons);
	enx_put_text(record, "mode", enx_record_mode(health));
	if (census->first && census->first->protection.active)
		put_allowed(record, &census->first->protection,
			    &health->config);
	put_relaxations_of_service(record, census);
	put_set(record, "accepted", health->accepted);
	put_history(record, health);
	enx_put_flag(record, "ok", health->ok);
	processes = enx_put_list(record, "processes");
	enx_for_each_member(member, census) {
		json_object *entry = enx_add_record(processes);

		put_protection(entry, member);
		enx_put_text(entry, "role",
			     member->daemon ? "daemon" : "child");
		enx_put_text(entry, "name", member->task.name);
		if (member->helper)
			enx_put_flag(entry, "helper", true);
		if (member->protection.program)
			enx_put_flag(entry, "own_settings", true);
		enx_put_text(entry, "cause", member->cause);
	}
}

void enx_record_module(json_object *record)
{
	g_auto(GStrv) counters = enx_file_lines("/proc/enx/counters");
	g_autofree char *version = enx_module_version();

	enx_put_text(record, "module", *counters ? "loaded" : "absent");
	enx_put_text(record, "version", version);
	enx_put_flag(record, "reboot_pending", enx_module_awaits_reboot());
	add_up(record, counters, ' ');
}
