/* SPDX-License-Identifier: MIT */
/* Changes a unit's two files, and with --now its services: all of it or none.
 */
#ifndef TOOL_CHANGE_H
#define TOOL_CHANGE_H

#include "tools/enx/base/options.h"
#include "tools/enx/base/output.h"
#include "tools/enx/settings/config-file.h"
#include "tools/enx/systemd/unit.h"

struct enx_change {
	gboolean now, dry_run, json;
	bool keeps_stopped; /* `now` starts nothing that is stopped */
	bool overrules; /* it ends whatever keeps the unit in audit for a time
			 */
	bool was_auditing; /* by its stored mode */
	json_object *shipped; /* a list for the report, or NULL */
	struct enx_unit *unit;
	int lock; /* a descriptor, unless it is a dry run */
	char *settings_path;
	/* The file's text as it is and as it is to be. NULL for no file. */
	char *old_settings, *new_settings;
	/* NULL to remove the drop-in. */
	const struct enx_config *config;
};

#define ENX_CHANGE_OPTIONS(change)                      \
	ENX_FLAG("now", &(change).now),                 \
		ENX_FLAG("dry-run", &(change).dry_run), \
		ENX_FLAG("json", &(change).json)

/* Finds the unit and takes the lock. These end the process if they fail. */
void enx_change_begin(struct enx_change *change, const char *unit);
/* Reads its settings. True if the operator has edited them. */
bool enx_change_read(struct enx_change *change, struct enx_config *config);
/* Reports, and gives the exit status. */
int enx_change_apply(const struct enx_change *change);

#endif
