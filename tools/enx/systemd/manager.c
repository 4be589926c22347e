// SPDX-License-Identifier: MIT
#include "manager.h"

#include <stdlib.h>
#include <string.h>

#include "tools/common/message.h"
#include "unit.h"

char *enx_systemd_do(const char *verb, const char *unit)
{
	g_autofree char *output = NULL;

	return enx_systemctl((const char *[]){ "systemctl", "--no-ask-password",
					       verb, "--", unit, NULL },
			     &output);
}

static void read_property(struct enx_service *service, const char *key,
			  const char *value)
{
	if (!strcmp(key, "Id"))
		service->name = g_strdup(value);
	else if (!strcmp(key, "ControlGroup"))
		service->cgroup = g_strdup(value);
	else if (!strcmp(key, "MainPID"))
		service->main = strtol(value, NULL, 10);
	else if (!strcmp(key, "ActiveState"))
		service->active = strcmp(value, "inactive") != 0 &&
				  strcmp(value, "failed") != 0;
	else if (!strcmp(key, "Result"))
		service->failed = strcmp(value, "success") != 0;
	else if (!strcmp(key, "CanReload"))
		service->reloads = !strcmp(value, "yes");
	else if (!strcmp(key, "InactiveExitTimestampMonotonic"))
		service->started = strtoull(value, NULL, 10);
	else if (!strcmp(key, "NeedDaemonReload"))
		service->stale = !strcmp(value, "yes");
}

static struct enx_service read_service(char *text)
{
	struct enx_service service = { 0 };

	for (char *line; (line = strsep(&text, "\n"));) {
		const char *key = strsep(&line, "=");

		if (line)
			read_property(&service, key, line);
	}
	return service;
}

GArray *enx_systemd_services(const char *unit)
{
	bool template = enx_unit_is_template(unit);
	g_autofree char *pattern =
		template ? g_strdup_printf("%.*s@*.service",
					   (int)strcspn(unit, "@"), unit) :
			   NULL;
	g_autofree char *output = NULL;
	g_autofree char *fault = enx_systemctl(
		(const char *[]){
			"systemctl", "show", "--all",
			"--property=Id,ControlGroup,MainPID,ActiveState,Result,NeedDaemonReload,CanReload,InactiveExitTimestampMonotonic",
			"--", pattern ?: unit, NULL },
		&output);
	g_auto(GStrv) blocks = g_strsplit(output ?: "", "\n\n", 0);
	GArray *services;

	if (fault) {
		enx_complain(unit, "cannot ask systemd: %s", fault);
		return NULL;
	}
	services = g_array_new(false, false, sizeof(struct enx_service));
	for (char **block = blocks; *block; block++) {
		struct enx_service service = read_service(*block);

		if (service.name &&
		    (!template || service.active || service.failed))
			g_array_append_val(services, service);
	}
	return services;
}
