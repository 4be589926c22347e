// SPDX-License-Identifier: MIT
#include "advice.h"

#include <string.h>

#include <enx/exemptions.h>

#include "tools/enx/base/times.h"
#include "tools/enx/policy/symbols.h"
#include "tools/enx/settings/config-file.h"
#include "tools/enx/systemd/unit.h"

bool enx_advice_is_allowed(const struct enx_violation *violation)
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

	if (unit && enx_advice_is_allowed(violation))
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
	if (!strcmp(reason, "unlearned-argument"))
		return g_strdup_printf(
			"Training did not see this value. If ordinary work causes it, run enx learn again over that work, or add a pattern to the profile's line for \"%s\".",
			enx_violation_field(violation, "kind"));
	if (!strcmp(reason, "changed-value"))
		return g_strdup(
			"Treat it as an attack, unless the program changes sealed data without calling enx_unseal() first.");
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

char *enx_advice_describe(json_object *record,
			  const struct enx_violation *violation)
{
	static const char *const copied[] = { "check", "reason", "syscall",
					      "exe" };
	static const char *const details[] = { "argument", "program", "after",
					       "kind",	   "value",   "cure" };
	g_autofree char *unit =
		violation->unit &&
				g_str_has_suffix(violation->unit, ".service") ?
			enx_unit_enabled_as(violation->unit) :
			NULL;

	enx_put_text(record, "id", violation->id);
	enx_put_text(record, "unit", violation->unit);
	enx_put_number(record, "count", violation->count);
	enx_put_number(record, "kills", violation->kills);
	if (violation->sites > 1)
		enx_put_number(record, "sites", violation->sites);
	enx_put_time(record, "first", violation->first);
	enx_put_time(record, "last", violation->last);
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
