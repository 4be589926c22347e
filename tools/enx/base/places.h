/* SPDX-License-Identifier: MIT */
/* Where the parts of enx are: beside this program, or as they were installed.
 */
#ifndef TOOL_PLACES_H
#define TOOL_PLACES_H

#define ENX_SETTINGS_DIRECTORY "/etc/enx"
/* What enx remembers of units: for good, and until the next boot. */
#define ENX_STATE_DIRECTORY "/var/lib/enx"
#define ENX_RUN_DIRECTORY "/run/enx"
#define ENX_UNITS_DIRECTORY "/etc/systemd/system"
/* Sorts last, so that it can add to the LD_PRELOAD of any other drop-in. */
#define ENX_DROP_IN "zz-enx.conf"

const char *enx_place_self(void);
const char *enx_place_analyser(void);
const char *enx_place_library(void);
/* NULL, or why the loader would skip the library, with the cure. */
const char *enx_place_library_fault(void);
/* The library, then the rest of a list of preloads, which may be NULL. */
char *enx_place_preload(const char *others);

#endif
