// SPDX-License-Identifier: MIT
#include <string.h>

#include "tools/enx/change/change.h"
#include "tools/enx/policy/symbols.h"

#define SHORTEST_ID 6

static const char usage[] =
	"Usage: enx allow [--remove] [--now] [--dry-run] [--json] UNIT ID\n"
	"\n"
	"Lets one violation of a service pass from now on, until a file that its site\n"
	"lies in changes. The ID is from enx log; its first six digits will do.\n"
	"\n"
	"  --remove   end the exemption\n"
	"  --now      restart the service and verify it, or put everything back\n"
	"  --dry-run  change nothing\n"
	"\n"
	"Exit status: 0 if done, 1 if not, 2 for a mistake.\n";

static const struct enx_violation *find_violation(const char *unit,
						  const char *start)
{
	const struct enx_violation *found = NULL;
	struct enx_history history;

	if (!enx_journal_read((struct enx_query){ .unit = unit }, &history))
		exit(EXIT_USAGE);
	for (guint i = 0; i < history.violations->len; i++) {
		const struct enx_violation *at = history.violations->pdata[i];

		if (!g_str_has_prefix(at->id, start))
			continue;
		if (found && strcmp(found->id, at->id) != 0)
			enx_quit(EXIT_USAGE, start,
				 "two violations begin so; give the whole ID");
		found = at;
	}
	if (!found)
		enx_quit(EXIT_USAGE, start,
			 "%s has had no such violation; enx log lists them",
			 unit);
	if (!*enx_violation_field(found, "id"))
		enx_quit(
			EXIT_FAILURE, start,
			"it has no site that can be exempted by itself; enx log gives the cure");
	return found;
}

/* Records the site's files, so that enx status can tell when it has lapsed. */
static void add_site(struct enx_config *config,
		     const struct enx_violation *violation)
{
	const char *outer = enx_symbols_file(
		violation, enx_violation_field(violation, "frame"));
	const char *inner = enx_symbols_file(
		violation, enx_violation_field(violation, "callee"));
	g_autofree char *first =
		outer || inner ? enx_config_stamp(outer ?: inner) : NULL;
	g_autofree char *second = outer && inner && inner != outer ?
					  enx_config_stamp(inner) :
					  NULL;
	const char *fault =
		enx_config_allow(config, violation->id, first ?: "");

	if (!fault && second)
		fault = enx_config_allow(config, violation->id, second);
	if (fault)
		enx_quit(EXIT_FAILURE, violation->id, "%s", fault);
}

/* The operator's own text stays as it is, line endings and all. */
static char *append(const char *text, const struct enx_config *config,
		    guint first)
{
	const char *end = strstr(text, "\r\n") ? "\r\n" : "\n";
	GString *longer = g_string_new(text);

	g_string_append_printf(longer, "%s%s[allow]%s",
			       g_str_has_suffix(text, "\n") ? "" : end, end,
			       end);
	for (guint i = first; i < config->allowances->len; i++) {
		const struct enx_allowance *at = &g_array_index(
			config->allowances, struct enx_allowance, i);

		g_string_append_printf(longer, "%s = %s%s", at->id, at->file,
				       end);
	}
	return g_string_free(longer, false);
}

static const char *find_allowed(const struct enx_config *config,
				const char *start)
{
	for (guint i = 0; i < config->allowances->len; i++) {
		const char *id = g_array_index(config->allowances,
					       struct enx_allowance, i)
					 .id;

		if (g_str_has_prefix(id, start))
			return id;
	}
	return NULL;
}

static void remove_site(struct enx_config *config, const char *id)
{
	for (guint i = config->allowances->len; i--;)
		if (!strcmp(g_array_index(config->allowances,
					  struct enx_allowance, i)
				    .id,
			    id))
			g_array_remove_index(config->allowances, i);
}

static void settle(struct enx_change *change, struct enx_config *config,
		   const char *start, bool remove)
{
	bool edited = enx_change_read(change, config);
	const char *allowed = find_allowed(config, start);
	guint count = config->allowances->len;

	if (remove == !allowed)
		return;
	if (remove && edited)
		enx_quit(
			EXIT_FAILURE, change->settings_path,
			"you have written or edited it, so enx leaves it alone; delete the lines of %s, and run enx enable",
			allowed);
	if (remove)
		remove_site(config, allowed);
	else
		add_site(config, find_violation(change->unit->name, start));
	change->new_settings =
		edited ? append(change->old_settings, config, count) :
			 enx_config_render(config);
}

int enx_allow_command(int argc, char **argv)
{
	struct enx_change change = { 0 };
	gboolean remove = false;
	const GOptionEntry options[] = { ENX_FLAG("remove", &remove),
					 ENX_CHANGE_OPTIONS(change),
					 { 0 } };
	char **operands = enx_options_parse(
		argc, argv,
		&(struct enx_syntax){ usage, options, 2, 2,
				      "name a unit and an ID", false });
	g_autofree char *start = g_strstrip(g_ascii_strdown(operands[1], -1));
	g_autofree char *owner = NULL;
	struct enx_config config;

	if (strlen(start) < SHORTEST_ID || strlen(start) > ENX_ID_DIGITS ||
	    start[strspn(start, "0123456789abcdef")])
		enx_quit(EXIT_USAGE, operands[1],
			 "expected 6 to 16 digits of an ID from enx log");
	enx_change_begin(&change, operands[0]);
	owner = enx_unit_enabled_as(change.unit->name);
	if (!owner)
		enx_quit(EXIT_FAILURE, change.unit->name,
			 "it is not enabled; run enx enable --audit first");
	change.unit = enx_unit_open(owner);
	settle(&change, &config, start, remove);
	return enx_change_apply(&change);
}
