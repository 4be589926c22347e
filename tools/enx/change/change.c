// SPDX-License-Identifier: MIT
#include "change.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "tools/enx/settings/dropin.h"
#include "tools/enx/base/files.h"
#include "tools/enx/base/module.h"
#include "tools/enx/base/output.h"
#include "tools/enx/settings/stored.h"
#include "tools/enx/settings/fallback.h"
#include "tools/enx/status/health.h"
#include "overrides.h"
#include "rollout.h"

#define LOCK "/run/enx.lock"

struct file {
	const char *path, *old, *new;
};

enum {
	SETTINGS,
	DROP_IN,
	MODE, /* enx's own note, which the report leaves out */
	FILES
};

struct plan {
	const struct enx_change *change;
	struct file files[FILES];
	GArray *services;
	GPtrArray *restarted; /* of the services, as they were before */
};

void enx_change_begin(struct enx_change *change, const char *unit)
{
	change->unit = enx_unit_open(unit);
	if (!change->unit)
		exit(EXIT_USAGE);
	if (change->dry_run)
		return;
	if (geteuid())
		enx_quit(
			EXIT_USAGE, change->unit->name,
			"only root may change a service; use sudo, or --dry-run");
	change->lock = open(LOCK, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (change->lock < 0 || flock(change->lock, LOCK_EX))
		enx_quit(EXIT_FAILURE, LOCK, "%s", strerror(errno));
}

bool enx_change_read(struct enx_change *change, struct enx_config *config)
{
	const char *fault, *stray = enx_stored_find_stray(change->unit);

	if (stray)
		enx_quit(EXIT_FAILURE, stray, "%s",
			 enx_stored_fault(stray, change->unit));
	change->settings_path = enx_unit_settings_path(change->unit->name);
	fault = enx_config_read(change->settings_path, config,
				&change->old_settings);
	if (fault)
		enx_quit(EXIT_FAILURE, change->settings_path, "%s", fault);
	change->new_settings = change->old_settings;
	change->config = config;
	return change->old_settings &&
	       !enx_file_is_unedited(change->old_settings);
}

static bool differs(const struct file *file)
{
	return g_strcmp0(file->old, file->new);
}

static struct file plan_drop_in(const struct enx_change *change)
{
	struct file file = { .path = enx_unit_drop_in_path(
				     change->unit->name) };

	file.old = enx_file_read("%s", file.path);
	if (!file.old && errno != ENOENT)
		enx_quit(EXIT_FAILURE, file.path, "%s", strerror(errno));
	if (file.old && !enx_file_is_unedited(file.old))
		enx_quit(
			EXIT_FAILURE, file.path,
			"you have written or edited it, so enx leaves it alone; remove it yourself");
	file.new = change->config ?
			   enx_dropin_render(change->unit, change->config) :
			   NULL;
	return file;
}

/* An unchanged drop-in of an earlier release has none, and its own age serves.
 */
static struct file plan_mode(const struct enx_change *change,
			     const struct file *drop_in)
{
	struct file file = { .path = enx_stored_mode_path(change->unit->name) };

	file.old = enx_file_read("%s", file.path);
	if (change->config && (file.old || differs(drop_in)))
		file.new =
			enx_stored_mode_text(file.old, change->config->audit);
	return file;
}

static bool reload(void)
{
	g_autofree char *fault = enx_systemd_runs() ?
					 enx_systemd_do("daemon-reload", NULL) :
					 NULL;

	if (fault)
		enx_complain("systemctl daemon-reload", "%s", fault);
	return !fault;
}

static bool restore(const struct plan *plan, int count)
{
	bool restored = true;

	for (const struct file *file = plan->files; file < plan->files + count;
	     file++)
		restored &= !differs(file) ||
			    enx_file_replace(file->path, file->old);
	return restored;
}

static void write_files(const struct plan *plan)
{
	bool stale = differs(&plan->files[DROP_IN]);

	for (int i = 0; i < FILES; i++) {
		if (differs(&plan->files[i]) &&
		    !enx_file_replace(plan->files[i].path,
				      plan->files[i].new)) {
			restore(plan, i);
			exit(EXIT_FAILURE);
		}
	}
	enx_for_each_service(service, plan->services)
		stale |= service->stale;
	if (stale && !reload()) {
		restore(plan, FILES);
		exit(EXIT_FAILURE);
	}
}

/* Taking protection off is itself the way back, so that is never undone. */
static _Noreturn void give_up(const struct plan *plan, const char *service,
			      const char *fault)
{
	bool restored;

	if (!plan->change->config)
		enx_quit(EXIT_FAILURE, service, "%s; the drop-in stays removed",
			 fault);
	restored = restore(plan, FILES) && reload();
	for (guint i = 0; i < plan->restarted->len; i++)
		restored &= enx_rollout_undo(plan->restarted->pdata[i]);
	enx_quit(EXIT_FAILURE, service, "%s; %s", fault,
		 restored ? "everything is as it was" :
			    "it failed with its old files too");
}

/* As with systemctl, --now starts a stopped unit. A job is not run for a test.
 */
static bool is_to_start(const struct enx_change *change,
			const struct enx_service *service)
{
	return change->config && !change->keeps_stopped && !service->active &&
	       !change->unit->oneshot &&
	       (!enx_unit_is_template(change->unit->name) || service->failed);
}

/* True if some still need a restart. */
static bool update_services(const struct plan *plan)
{
	const struct enx_change *change = plan->change;
	bool now = change->now && !change->dry_run && !change->unit->oneshot;
	bool pending = false;

	enx_for_each_service(service, plan->services) {
		bool outdated =
			enx_rollout_needs_restart(service, change->config);
		char *fault;

		pending |= outdated && !now;
		if (!now || (!outdated && !is_to_start(change, service)))
			continue;
		g_ptr_array_add(plan->restarted, service);
		fault = enx_rollout_restart(change->unit, service->name,
					    change->config);
		if (fault)
			give_up(plan, service->name, fault);
	}
	return pending;
}

/* A helper without the library is no reason to leave the daemon without it. */
static void name_unprotected(const struct plan *plan, json_object *list)
{
	g_autoptr(GArray) services = enx_rollout_services(plan->change->unit);
	g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
	struct enx_census census;

	if (!services)
		return;
	enx_for_each_service(service, services) {
		if (!enx_census_take(service, &census))
			continue;
		enx_for_each_member(member, &census) {
			char *program = member->task.exe ?: member->task.name;
			json_object *record;

			if (!member->cause || !g_hash_table_add(named, program))
				continue;
			record = enx_add_record(list);
			enx_put_text(record, "unprotected", program);
			enx_put_flag(record, "accepted",
				     !enx_health_objections(
					     member, plan->change->config));
			enx_put_text(record, "cause", member->cause);
		}
	}
}

static void report(const struct plan *plan, bool pending)
{
	const struct enx_change *change = plan->change;
	json_object *record = json_object_new_object(), *list;

	enx_put_text(record, "unit", change->unit->name);
	enx_put_text(record, "mode",
		     !change->config	   ? "off" :
		     change->config->audit ? "audit" :
					     "enforce");
	enx_put_flag(record, "changed",
		     differs(&plan->files[SETTINGS]) ||
			     differs(&plan->files[DROP_IN]) ||
			     plan->restarted->len);
	enx_put_flag(record, "restart_needed", pending);
	if (change->dry_run)
		enx_put_flag(record, "dry_run", true);
	list = enx_put_list(record, "restarted");
	for (guint i = 0; i < plan->restarted->len; i++)
		enx_add_text(list,
			     ((struct enx_service *)plan->restarted->pdata[i])
				     ->name);
	list = enx_put_list(record, "files");
	for (int i = 0; i < MODE; i++)
		if (differs(&plan->files[i]))
			enx_put_text(enx_add_record(list),
				     plan->files[i].new ? "write" : "remove",
				     plan->files[i].path);
	if (change->shipped)
		json_object_object_add(record, "shipped", change->shipped);
	if (change->now && change->config && !change->dry_run)
		name_unprotected(plan, enx_put_list(record, "unprotected"));
	if (change->config && enx_ledger_read(change->unit->name).switched)
		enx_put_flag(record, "switched", true);
	enx_print(record, change->json);
}

/* So that enx apply does not undo enx disable. */
static void mark_off(const struct enx_change *change)
{
	g_autofree char *settings = enx_unit_settings_path(change->unit->name);
	g_autofree char *mark = enx_stored_off_path(change->unit->name);
	bool off = !change->config && !access(settings, F_OK);

	if (!change->dry_run && off == !!access(mark, F_OK))
		enx_file_replace(mark, off ? "" : NULL);
}

int enx_change_apply(const struct enx_change *change)
{
	const char *name = change->unit->name;
	struct plan plan = {
		.change = change,
		.files[SETTINGS] = { change->settings_path,
				     change->old_settings,
				     change->new_settings },
		.files[DROP_IN] = plan_drop_in(change),
		.services = enx_rollout_services(change->unit),
		.restarted = g_ptr_array_new(),
	};
	bool pending, audited = change->was_auditing;

	if (!plan.services)
		return EXIT_FAILURE;
	plan.files[MODE] = plan_mode(change, &plan.files[DROP_IN]);
	if (change->now && !enx_systemd_runs())
		enx_complain(
			name,
			"systemd is not running, so nothing is restarted or verified");
	else if (change->now && change->config && !enx_module_is_loaded() &&
		 !enx_config_accepts_no_module(change->config))
		enx_quit(
			EXIT_FAILURE, name,
			"the module is not loaded; see enx doctor, or accept reduced protection with backend = user (enx enable --backend user)");
	if (!change->dry_run) {
		if (change->config)
			enx_rollout_prepare(change->unit, change->config);
		write_files(&plan);
		if (change->overrules || !change->config)
			audited |=
				enx_overrides_end(change->unit, plan.services);
		enx_for_each_service(service, plan.services)
			enx_fallback_arm(service->name, change->config);
	}
	/* A removed drop-in stays removed, and a new one may be taken back. */
	if (!change->config)
		mark_off(change);
	pending = update_services(&plan);
	mark_off(change);
	report(&plan, pending);
	if (change->overrules && audited)
		enx_complain(
			name,
			"the mode %s from audit to enforce, so a violation will kill; --audit keeps it, and so does enx set",
			change->dry_run ? "would go" : "has gone");
	return EXIT_SUCCESS;
}
