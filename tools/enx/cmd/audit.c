// SPDX-License-Identifier: MIT
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "tools/enx/status/record.h"
#include "tools/enx/systemd/unit.h"

static const char usage[] =
	"Usage: enx audit [--end] [--json] UNIT...\n"
	"\n"
	"Has the module only report a running service's violations, at once and with no\n"
	"restart. Its settings stay as they are. This lasts, across restarts too, until\n"
	"it is ended, or until enx enable, enx disable or a reboot.\n"
	"\n"
	"  --end  go back to the mode that its processes were started in\n"
	"\n"
	"Exit status: 0 if done, 1 if not, 2 for a mistake.\n";

static bool flip(const char *unit, bool audit)
{
	g_auto(GStrv) seen = enx_ledger_list(unit);
	int error = 0;

	for (char **name = seen; *name && !error; name++)
		error = enx_ledger_switch(*name, audit);
	if (!*seen)
		enx_complain(
			unit,
			"it has not run with a module that can switch it; use enx set --now %s mode=%s",
			unit, audit ? "audit" : "enforce");
	else if (error == EPERM)
		enx_complain(
			unit,
			"the module takes this only from root, and from no protected process; use another shell");
	else if (error)
		enx_complain(unit, "%s", strerror(error));
	return *seen && !error;
}

/* False if a process still enforces. */
static bool confirm(json_object *list, const struct enx_service *service,
		    bool audit)
{
	json_object *record = enx_add_record(list);
	struct enx_health health;

	enx_put_text(record, "unit", service->name);
	if (!enx_health_take(service, 0, &health))
		return false;
	enx_put_text(record, "mode", enx_record_mode(&health));
	enx_put_flag(record, "switched", health.ledger.switched);
	enx_for_each_member(member, &health.census) {
		if (!audit || !member->protection.active ||
		    enx_process_audits(&member->protection))
			continue;
		enx_complain(
			service->name,
			"%s still enforces, as it has an earlier library or another back end; use enx set --now",
			member->task.name);
		return false;
	}
	return true;
}

static bool switch_unit(json_object *list, const char *unit, bool audit)
{
	g_autoptr(GArray) services =
		flip(unit, audit) ? enx_systemd_services(unit) : NULL;
	bool done = true;

	if (!services)
		return false;
	enx_for_each_service(service, services)
		done &= confirm(list, service, audit);
	return done;
}

int enx_audit_command(int argc, char **argv)
{
	gboolean end = false, json = false;
	const GOptionEntry options[] = { ENX_FLAG("end", &end),
					 ENX_FLAG("json", &json),
					 { 0 } };
	char **operands = enx_options_parse(
		argc, argv,
		&(struct enx_syntax){ usage, options, 1, INT_MAX, "name a unit",
				      false });
	json_object *report = json_object_new_object();
	json_object *list = enx_put_list(report, "units");
	int status = EXIT_SUCCESS;

	if (geteuid())
		enx_quit(EXIT_USAGE, "audit",
			 "only root may switch a service; use sudo");
	for (; *operands; operands++) {
		const struct enx_unit *unit = enx_unit_open(*operands);

		if (!unit)
			status = EXIT_USAGE;
		else if (!switch_unit(list, unit->name, !end))
			status = MAX(status, EXIT_FAILURE);
	}
	enx_print(report, json);
	return status;
}
