// SPDX-License-Identifier: MIT
#include "systemctl.h"

#include <glib.h>
#include <string.h>
#include <systemd/sd-daemon.h>

bool enx_systemd_runs(void)
{
	return sd_booted() > 0;
}

char *enx_systemctl(const char **argv, char **output)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *errors = NULL;
	int status;

	if (!g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL,
			  NULL, output, &errors, &status, &error))
		return g_strdup(error->message);
	return status ? g_strndup(errors, strcspn(errors, "\n")) : NULL;
}
