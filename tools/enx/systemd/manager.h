/* SPDX-License-Identifier: MIT */
/* The running service manager. */
#ifndef TOOL_MANAGER_H
#define TOOL_MANAGER_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "tools/enx/base/systemctl.h"

struct enx_service {
	char *name, *cgroup;
	pid_t main;
	uint64_t started; /* in microseconds since boot, or 0 */
	bool reloads; /* it has a way to */
	bool active; /* or on its way up or down */
	bool failed; /* its last run did */
	bool stale; /* systemd has yet to read its changed files */
};

/* Runs `systemctl VERB [UNIT]`. NULL, or the first line of its complaint. */
char *enx_systemd_do(const char *verb, const char *unit);
/*
 * The struct enx_service of a unit, or for a template those of its running and
 * failed instances. "*.service" is every one. NULL after a complaint.
 */
GArray *enx_systemd_services(const char *unit);

#define enx_for_each_service(at, services)                               \
	for (struct enx_service * (at) = (void *)(services)->data;       \
	     (at) && (at) < &g_array_index(services, struct enx_service, \
					   (services)->len);             \
	     (at)++)

#endif
