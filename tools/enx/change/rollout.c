// SPDX-License-Identifier: MIT
#include "rollout.h"

#include <inttypes.h>
#include <string.h>

#include <enx/store.h>

#include "tools/enx/systemd/journal.h"
#include "tools/enx/policy/linked.h"
#include "tools/enx/base/maps.h"
#include "tools/enx/base/module.h"
#include "tools/enx/settings/needs.h"
#include "tools/enx/base/profile.h"
#include "tools/enx/settings/fallback.h"
#include "tools/enx/settings/programs.h"
#include "tools/enx/status/cause.h"
#include "tools/enx/status/census.h"

/* How long a restarted service must stay up, and may take over its maps. */
#define WATCH_SECONDS 2
#define ANALYSIS_SECONDS 600

GArray *enx_rollout_services(const struct enx_unit *unit)
{
	GArray *services =
		enx_systemd_runs() ?
			enx_systemd_services(unit->name) :
			g_array_new(false, false, sizeof(struct enx_service));

	for (guint i = services && enx_unit_is_template(unit->name) ?
			       services->len :
			       0;
	     i--;)
		if (enx_unit_is_enabled(
			    g_array_index(services, struct enx_service, i)
				    .name))
			g_array_remove_index(services, i);
	return services;
}

bool enx_rollout_prepare(const struct enx_unit *unit,
			 const struct enx_config *config)
{
	struct enx_harvest harvest;
	struct enx_needs needs;

	enx_needs_init(&needs);
	enx_needs_add_unit(&needs, unit, config, true);
	enx_needs_add_common(&needs);
	harvest = enx_maps_prepare(ENX_STORE_SYSTEM, needs.files, false);
	if (!harvest.failed && !needs.failed)
		enx_linked_prepare(ENX_STORE_SYSTEM, needs.programs);
	return harvest.analysed;
}

static bool allows_the_same(const struct enx_protection *process,
			    const struct enx_config *config)
{
	g_auto(GStrv) ids = enx_config_allowed_ids(config);
	bool same = g_strv_length(ids) == process->allowed_count;

	for (unsigned int i = 0; same && ids[i]; i++)
		same = strtoull(ids[i], NULL, 16) == process->allowed[i];
	return same;
}

static bool has_backend(const struct enx_protection *process,
			const struct enx_config *config)
{
	if (config->backend)
		return process->backend == config->backend;
	return process->enrolled == enx_module_is_loaded();
}

static bool has_settings(const struct enx_protection *process,
			 const struct enx_config *config)
{
	uint32_t known = process->offered == ENX_CHECKS_DEFAULT ?
				 ENX_CHECKS_ALL :
				 process->offered & ENX_CHECKS_BASIC;
	struct enx_profile_file profile = { 0 };

	if (*config->profile)
		g_free(enx_profile_read(config->profile, true, &profile));
	g_free(profile.text);
	return (process->checks & known) == (config->checks & known) &&
	       (process->own_audit & known) ==
		       ((config->audit ? ENX_CHECKS_ALL : config->audited) &
			known) &&
	       process->narrowing == enx_narrowing_digest(&config->narrowing) &&
	       process->profile == profile.digest &&
	       process->picks == enx_narrowing_digest(&config->picks) &&
	       process->jit == (config->jit || profile.jit) &&
	       process->switches == (!process->jit &&
				     (config->switches || profile.switches)) &&
	       process->children == config->children &&
	       process->align_ids == config->align_ids &&
	       process->types == config->types &&
	       process->require_kernel == enx_config_needs_module(config) &&
	       process->require_full == config->require_full &&
	       allows_the_same(process, config) &&
	       process->require_user == (config->require_user &&
					 !enx_config_needs_module(config)) &&
	       has_backend(process, config) && !process->mapless;
}

static bool follows(const struct enx_protection *process,
		    const struct enx_config *config, const char *name)
{
	g_autofree char *programs = NULL;
	struct enx_config own;

	if (!config || !process->active)
		return !config && !process->active;
	programs = enx_programs_variable(config);
	own = enx_programs_resolve(config, process->program);
	own.audit |= config->audit_after_change && enx_fallback_is_on(name);
	return process->per_program ==
		       (*programs ?
				enx_profile_digest(programs, strlen(programs)) :
				0) &&
	       has_settings(process, &own);
}

static const struct enx_member *find_straggler(const struct enx_census *census,
					       const struct enx_config *config,
					       const char *name)
{
	enx_for_each_member(member, census)
		if (member->daemon &&
		    !follows(&member->protection, config, name))
			return member;
	return NULL;
}

bool enx_rollout_needs_restart(const struct enx_service *service,
			       const struct enx_config *config)
{
	struct enx_census census;

	return service->active &&
	       (!enx_census_take(service, &census) ||
		find_straggler(&census, config, service->name));
}

static char *with_last_words(const char *fault, const char *name,
			     uint64_t since)
{
	g_autofree char *words = enx_journal_explain(name, since);

	return words ? g_strdup_printf("%s, saying \"%s\"", fault, words) :
		       g_strdup(fault);
}

static char *explain_straggler(const struct enx_member *member,
			       const struct enx_config *config,
			       const char *name, uint64_t since)
{
	const struct enx_protection *process = &member->protection;
	g_autofree char *words = enx_journal_explain(name, since);
	const char *why =
		"has other settings; look for ENX_ in the unit's EnvironmentFile=";

	if (member->cause && member->cause != enx_cause_unknown)
		return g_strdup_printf("%s is unprotected: %s",
				       member->task.name, member->cause);
	if (!process->active && words && strstr(words, "ld.so"))
		why = "is unprotected, as the loader skipped the library; install it in /usr/lib, or add it to the unit's ExecPaths=";
	else if (!process->active)
		why = "is unprotected, as it did not get LD_PRELOAD; look at the unit's EnvironmentFile=";
	else if (!process->enrolled && enx_module_is_loaded() &&
		 config->backend <= ENX_BACKEND_MODULE)
		why = "did not enrol with the module; see enx doctor";
	else if (process->mapless)
		why = "cannot read all of its maps; see enx doctor";
	return g_strdup_printf("%s %s", member->task.name, why);
}

static char *find_kill(const char *name, uint64_t since)
{
	struct enx_history history;

	enx_journal_read((struct enx_query){ .unit = name, .since = since },
			 &history);
	for (guint i = 0; i < history.violations->len; i++) {
		const struct enx_violation *violation =
			history.violations->pdata[i];

		if (violation->kills)
			return g_strdup_printf(
				"a process was killed for violation %s; see enx log, and try --audit",
				violation->id);
	}
	return NULL;
}

static bool look(const char *name, struct enx_service *service,
		 struct enx_census *census)
{
	g_autoptr(GArray) services = enx_systemd_services(name);

	if (!services || !services->len)
		return false;
	*service = g_array_index(services, struct enx_service, 0);
	return enx_census_take(service, census) && service->active &&
	       !service->failed;
}

/* One that keeps failing and being restarted has a new main process each time.
 */
static bool stays_up(const char *name, struct enx_census *census)
{
	struct enx_service first, later;
	int waited = 0;

	if (!look(name, &first, census))
		return false;
	do {
		g_usleep(WATCH_SECONDS * G_USEC_PER_SEC);
		if (!look(name, &later, census) ||
		    (first.main && later.main != first.main))
			return false;
	} while (census->starting &&
		 (waited += WATCH_SECONDS) < ANALYSIS_SECONDS);
	return true;
}

static char *restart(const char *name, const struct enx_config *config,
		     struct enx_census *census)
{
	uint64_t since = g_get_real_time();
	const struct enx_member *straggler;
	g_autofree char *refusal = NULL;
	char *fault;
	bool up;

	g_free(enx_systemd_do("reset-failed", name));
	refusal = enx_systemd_do("restart", name);
	/* The journal needs a moment for the last words. */
	if (refusal)
		g_usleep(WATCH_SECONDS * G_USEC_PER_SEC);
	up = !refusal && stays_up(name, census);
	fault = config ? find_kill(name, since) : NULL;
	if (fault || !up)
		return fault ?:
			       with_last_words(
				       "it did not come up (see journalctl)",
				       name, since);
	straggler = find_straggler(census, config, name);
	if (straggler && !config)
		return g_strdup(
			"it is still protected; look for LD_PRELOAD in systemctl cat");
	return straggler ? explain_straggler(straggler, config, name, since) :
			   NULL;
}

char *enx_rollout_restart(const struct enx_unit *unit, const char *service,
			  const struct enx_config *config)
{
	struct enx_census census = { 0 };
	char *fault = restart(service, config, &census);

	/* Only now that it runs can its plugins, or its launcher's daemon, be
	 * seen. */
	if (config && census.first && enx_rollout_prepare(unit, config) &&
	    census.reasons & ENX_RELAXED(NO_MAP)) {
		g_free(fault);
		fault = restart(service, config, &census);
	}
	return fault;
}

bool enx_rollout_undo(const struct enx_service *before)
{
	g_autofree char *fault = NULL;

	g_free(enx_systemd_do("reset-failed", before->name));
	fault = enx_systemd_do(before->active ? "restart" : "stop",
			       before->name);
	return !fault;
}
