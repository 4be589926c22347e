// SPDX-License-Identifier: MIT
#include <string.h>

#include "tools/enx/change/change.h"
#include "tools/enx/change/each.h"
#include "tools/enx/change/vet.h"
#include "tools/enx/settings/shipped.h"
#include "tools/enx/settings/variables.h"

static const char usage[] =
	"Usage: enx enable [OPTION...] UNIT...\n"
	"\n"
	"Prepares a service's maps, and writes its settings and its drop-in.\n"
	"\n"
	"  --audit                report violations, and carry on; without it, enforce\n"
	"  --[no-]jit             the service generates code, and may switch stacks\n"
	"  --[no-]switch-stacks   it only switches stacks, as coroutines do\n"
	"  --[no-]require-kernel  fail any start that does not enrol with the module\n"
	"  --[no-]require-full    the same, and any relaxation of a check is a violation\n"
	"  --backend NAME         auto, or just one of module, user and wrappers\n"
	"  --children WHICH       other programs to protect: none, inherit, helpers or all\n"
	"  --checks LIST          checks to add or drop: +flow,+mtd,-args\n"
	"  --syscalls LIST        calls or @groups to remove or add: -@mount,-ptrace\n"
	"  --errno NAME           what a removed call gets: kill, or an error as EPERM\n"
	"  --profile FILE         hold it to what enx learn has recorded; \"\" for none\n"
	"  --no-shipped           leave out the settings that enx ships for this daemon\n"
	"  --now                  restart it and verify it, or put everything back\n"
	"  --dry-run              change nothing\n"
	"  --json                 report as JSON\n"
	"\n"
	"Settings other than the mode are kept from one run to the next.\n"
	"Exit status: 0 if done, 1 if not, 2 for a mistake.\n";

struct wishes {
	gboolean audit, jit, no_jit, require_kernel, no_require_kernel;
	gboolean require_full, no_require_full, switches, no_switches,
		no_shipped;
	char *backend, *children, *checks, *syscalls, *error, *profile;
};

static void set(struct enx_config *config, const char *option,
		const char *value)
{
	const char *fault =
		value ? enx_config_replace(config, option + 2, value) : NULL;

	if (fault)
		enx_quit(EXIT_USAGE, option, "%s", fault);
}

/* Gives the last setting that this changes, or NULL. */
static const char *grant(const struct wishes *wishes, struct enx_config *config)
{
	const struct enx_config before = *config;

	set(config, "--backend", wishes->backend);
	set(config, "--checks", wishes->checks);
	set(config, "--children", wishes->children);
	set(config, "--syscalls", wishes->syscalls);
	set(config, "--errno", wishes->error);
	set(config, "--profile",
	    wishes->profile && *wishes->profile ?
		    g_canonicalize_filename(wishes->profile, NULL) :
		    wishes->profile);
	config->audit |= wishes->audit;
	config->jit = (config->jit || wishes->jit) && !wishes->no_jit;
	config->switches =
		(config->switches || wishes->switches) && !wishes->no_switches;
	config->require_kernel =
		(config->require_kernel || wishes->require_kernel) &&
		!wishes->no_require_kernel;
	config->require_full = (config->require_full || wishes->require_full) &&
			       !wishes->no_require_full;
	if (config->audit != before.audit)
		return "mode";
	if (config->jit != before.jit)
		return "jit";
	if (config->switches != before.switches)
		return "switch-stacks";
	if (config->require_kernel != before.require_kernel)
		return "require-kernel";
	if (config->require_full != before.require_full)
		return "require-full";
	if (config->backend != before.backend)
		return "backend";
	if (config->checks != before.checks)
		return "checks";
	if (strcmp(config->syscalls, before.syscalls) != 0)
		return "syscalls";
	if (config->narrowing.error != before.narrowing.error)
		return "errno";
	if (strcmp(config->profile, before.profile) != 0)
		return "profile";
	return config->children != before.children ? "children" : NULL;
}

/* A first enabling keeps whatever applied to the unit until then. */
static void start_afresh(struct enx_change *change, const struct wishes *wishes,
			 struct enx_config *config)
{
	const struct enx_unit *unit = change->unit;
	g_autofree char *owner = enx_unit_enabled_as(unit->name);
	const char *fault;

	if (owner) {
		if (!enx_config_of(owner, config))
			exit(EXIT_FAILURE);
		return;
	}
	config->children = ENX_CHILDREN_HELPERS;
	/* What is shipped may reduce protection. */
	if (!wishes->no_shipped && !wishes->require_full) {
		change->shipped = json_object_new_array();
		enx_shipped_apply(unit->name, config, change->shipped);
	}
	fault = enx_variables_read(unit->environment, config);
	if (fault)
		enx_quit(EXIT_FAILURE, unit->name, "it sets %s", fault);
}

/* The operator's own file means what it says, so this only tells. */
static void mention_shipped(const struct enx_change *change)
{
	json_object *missing = json_object_new_array();
	g_autofree char *text = NULL;
	struct enx_config copy;

	g_free(enx_config_read(change->settings_path, &copy, &text));
	enx_shipped_apply(change->unit->name, &copy, missing);
	if (json_object_array_length(missing))
		enx_complain(
			change->settings_path,
			"this file is yours, and lacks settings that enx ships for this daemon; enx survey lists them");
}

static void settle(struct enx_change *change, const struct wishes *wishes,
		   struct enx_config *config)
{
	bool edited = enx_change_read(change, config);
	const char *setting;

	change->was_auditing = config->audit;
	if (!edited) {
		if (!change->old_settings)
			start_afresh(change, wishes, config);
		config->audit = false;
		grant(wishes, config);
		change->new_settings = enx_config_render(config);
		return;
	}
	setting = grant(wishes, config);
	if (setting)
		enx_quit(
			EXIT_FAILURE, change->settings_path,
			"you have written or edited it, so enx leaves it alone; set %s there, and leave out the option",
			setting);
	if (config->audit && !wishes->audit)
		enx_complain(change->settings_path,
			     "this file is yours, so its mode = audit stands");
	if (!wishes->no_shipped && !enx_unit_is_enabled(change->unit->name))
		mention_shipped(change);
}

static int enable(struct enx_change change, const char *unit,
		  const void *wishes)
{
	struct enx_config config;

	enx_change_begin(&change, unit);
	settle(&change, wishes, &config);
	enx_change_vet(change.unit, &config);
	change.overrules = !config.audit;
	return enx_change_apply(&change);
}

int enx_enable_command(int argc, char **argv)
{
	struct enx_change change = { 0 };
	struct wishes wishes = { 0 };
	const GOptionEntry options[] = {
		ENX_FLAG("audit", &wishes.audit),
		ENX_FLAG("jit", &wishes.jit),
		ENX_FLAG("no-jit", &wishes.no_jit),
		ENX_FLAG("switch-stacks", &wishes.switches),
		ENX_FLAG("no-switch-stacks", &wishes.no_switches),
		ENX_FLAG("require-kernel", &wishes.require_kernel),
		ENX_FLAG("no-require-kernel", &wishes.no_require_kernel),
		ENX_FLAG("require-full", &wishes.require_full),
		ENX_FLAG("no-require-full", &wishes.no_require_full),
		ENX_FLAG("no-shipped", &wishes.no_shipped),
		ENX_VALUE("backend", &wishes.backend),
		ENX_VALUE("children", &wishes.children),
		ENX_VALUE("checks", &wishes.checks),
		ENX_VALUE("syscalls", &wishes.syscalls),
		ENX_VALUE("errno", &wishes.error),
		ENX_VALUE("profile", &wishes.profile),
		ENX_CHANGE_OPTIONS(change),
		{ 0 },
	};
	char **operands = enx_options_parse(
		argc, argv,
		&(struct enx_syntax){ usage, options, 1, INT_MAX, "name a unit",
				      false });

	return enx_change_each(change, operands, enable, &wishes);
}
