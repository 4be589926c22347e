/* SPDX-License-Identifier: MIT */
/* The settings files under /etc/enx, and which unit each is for. */
#ifndef TOOL_STORED_H
#define TOOL_STORED_H

#include <stdint.h>

#include "tools/enx/systemd/unit.h"

/* Those that look like settings, whether or not enx would read them. */
char **enx_stored_list(void);
/* Whether the path lies under /etc/enx. */
bool enx_stored_holds(const char *path);
/* The unit that the file was meant for, or NULL. */
struct enx_unit *enx_stored_unit(const char *path);
/* NULL, or why enx never reads the file. `unit` is as enx_stored_unit() gives.
 */
char *enx_stored_fault(const char *path, const struct enx_unit *unit);
/* A file that was meant for the unit, but has a wrong name. Or NULL. */
char *enx_stored_find_stray(const struct enx_unit *unit);
/* An empty file that says that the unit's settings are kept, but not in use. */
char *enx_stored_off_path(const char *unit);

/* A file that says since when an enabled unit has had its mode. */
char *enx_stored_mode_path(const char *unit);
/* Its text for that mode. `old` is its present text, or NULL. */
char *enx_stored_mode_text(const char *old, bool audit);
uint64_t enx_stored_mode_time(const char *unit);

#endif
