/* SPDX-License-Identifier: MIT */
/*
 * after-change = audit: a service only audits for its first run after one of
 * its programs or libraries has changed.
 */
#ifndef TOOL_FALLBACK_H
#define TOOL_FALLBACK_H

#include "config.h"
#include "tools/enx/systemd/unit.h"

/*
 * Before a run: decides on it, and takes the present files for the known ones.
 * Gives a file that has changed if the run is to audit, or NULL.
 */
char *enx_fallback_begin(const struct enx_unit *unit,
			 const struct enx_config *config);
/*
 * For new settings, or NULL for none: records the service's files if they ask
 * for this and there is no record, and forgets them if they do not.
 */
void enx_fallback_arm(const char *service, const struct enx_config *config);
/* Whether the service's present or last run is such a one. */
bool enx_fallback_is_on(const char *service);
/* Has the present run count as one that should enforce. True if it was on. */
bool enx_fallback_end(const char *service);

#endif
