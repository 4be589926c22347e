// SPDX-License-Identifier: MIT
#include "prometheus.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "record.h"

static void declare(const char *name, const char *help)
{
	printf("# HELP enx_%s %s\n# TYPE enx_%s %s\n", name, help, name,
	       g_str_has_suffix(name, "_total") ? "counter" : "gauge");
}

static void print_machine(json_object *report)
{
	static const char *const metrics[][3] = {
		{ "reboot_pending", "reboot_pending",
		  "Whether a newer module is installed than is loaded." },
		{ "enrolled", "enrolled_processes",
		  "Processes that are enrolled with the module." },
		{ "by_wrapper", "calls_by_wrapper_total",
		  "Guarded calls that a wrapper validated." },
		{ "sent_back", "calls_sent_back_total",
		  "Guarded calls that the module sent to the gate." },
		{ "violations", "violations_total",
		  "Violations, logged or not." },
		{ "unlogged", "violations_unlogged_total",
		  "Violations that got no line of their own." },
	};
	json_object *value;

	declare("module_loaded", "Whether the kernel module is loaded.");
	printf("enx_module_loaded %d\n",
	       !strcmp(enx_get_text(report, "module"), "loaded"));
	for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++) {
		if (!json_object_object_get_ex(report, metrics[i][0], &value))
			continue;
		declare(metrics[i][1], metrics[i][2]);
		printf("enx_%s %" PRId64 "\n", metrics[i][1],
		       json_object_get_int64(value));
	}
}

static int count(json_object *subject, const char *key, const char *word)
{
	json_object *value = json_object_object_get(subject, key);
	int found = 0;

	if (!json_object_is_type(value, json_type_array))
		return value && !g_strcmp0(json_object_get_string(value), word);
	enx_for_each(item, value)
		found += !word || !strcmp(json_object_get_string(item), word);
	return found;
}

static void print_sample(json_object *subject, const char *name,
			 const char *label, const char *word, int64_t value)
{
	const char *kind = *enx_get_text(subject, "unit") ? "unit" : "pid";
	g_autofree char *who = g_strescape(enx_get_text(subject, kind), NULL);

	printf("enx_%s{%s=\"%s\"", name, kind, who);
	if (label)
		printf(",%s=\"%s\"", label, word);
	printf("} %" PRId64 "\n", value);
}

/* Counts the `word` in each subject's `key`. It is a label too, if one is
 * named. */
static void print_samples(json_object *subjects, const char *name,
			  const char *key, const char *word, const char *label)
{
	enx_for_each(subject, subjects)
		print_sample(subject, name, label, word,
			     count(subject, key, word));
}

static void print_uses(json_object *subjects, enum enx_relaxation which)
{
	g_autofree char *key = enx_record_counter(which);

	enx_for_each(subject, subjects)
		print_sample(subject, "relaxed_calls", "relaxation",
			     enx_relaxation_word(which),
			     json_object_get_int64(
				     json_object_object_get(subject, key)));
}

/* A subject that lacks the field gets no sample. */
static void print_history(json_object *subjects)
{
	static const char *const metrics[][3] = {
		{ "ok", "ok", "Whether the unit passes enx status." },
		{ "kills", "kills_total", "Processes that enx has killed." },
		{ "audit_reports", "audit_reports_total",
		  "Violations that were only reported." },
		{ "unprotected", "unprotected_processes",
		  "Running processes that should be protected, and are not." },
		{ "unprotected_ended", "unprotected_ended_total",
		  "Programs that the unit started, and that ended unprotected." },
	};
	json_object *value;

	for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++) {
		declare(metrics[i][1], metrics[i][2]);
		enx_for_each(subject, subjects)
			if (json_object_object_get_ex(subject, metrics[i][0],
						      &value))
				print_sample(subject, metrics[i][1], NULL, NULL,
					     json_object_get_int64(value));
	}
}

static void print_reasons(json_object *subjects, const char *name,
			  const char *key, const char *help)
{
	declare(name, help);
	for (int i = 0; i < ENX_RELAXATION_COUNT; i++)
		if (enx_relaxations_wide() & 1 << i)
			print_samples(subjects, name, key,
				      enx_relaxation_word(i), "reason");
}

void enx_prometheus_print(json_object *report)
{
	json_object *subjects = json_object_object_get(report, "units");

	print_machine(report);
	declare("protected", "Whether protection is full.");
	print_samples(subjects, "protected", "state", "full", NULL);
	declare("audit", "Whether violations are only reported.");
	print_samples(subjects, "audit", "mode", "audit", NULL);
	declare("allowed_sites", "Sites that the operator has exempted.");
	print_samples(subjects, "allowed_sites", "allowed", NULL, NULL);
	declare("state", "1 for the present state.");
	for (int i = ENX_FULL; i <= ENX_FAILED; i++)
		print_samples(subjects, "state", "state", enx_state_words[i],
			      "state");
	print_reasons(subjects, "reduced", "reasons",
		      "1 for each reason why protection is reduced.");
	print_reasons(subjects, "accepted", "accepted",
		      "1 for each of those that the operator accepts.");
	declare("mode", "1 for the present mode.");
	print_samples(subjects, "mode", "mode", "enforce", "mode");
	print_samples(subjects, "mode", "mode", "audit", "mode");
	declare("recent_kill",
		"Whether a kill makes the unit fail enx status.");
	print_samples(subjects, "recent_kill", "recent_kill", "true", NULL);
	print_history(subjects);
	declare("relaxed_calls",
		"Calls of running processes that passed by each relaxation.");
	for (int i = 0; i < ENX_RELAXATION_COUNT; i++)
		print_uses(subjects, i);
}
