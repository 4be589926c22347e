/* SPDX-License-Identifier: MIT */
/* A service as its unit files describe it. This needs no running systemd. */
#ifndef TOOL_UNIT_H
#define TOOL_UNIT_H

#include <glib.h>
#include <stdbool.h>

#include "unit-files.h"

struct enx_unit {
	char *name; /* the real one, with ".service" */
	bool oneshot, early; /* the second for DefaultDependencies=no */
	GPtrArray *starts; /* the ExecStart= lines, each as its words */
	GPtrArray *helpers; /* likewise, the other Exec lines */
	char **environment; /* without enx's own drop-in */
	GPtrArray *part_of;
	bool on_socket; /* its standard input is one */
	/* What can keep the library from it. */
	GPtrArray *unset,
		*bound; /* UnsetEnvironment= and both kinds of BindPaths= */
	char *root_directory;
	bool has_root_image;
	char *overriding; /* a drop-in after enx's that sets LD_PRELOAD */
};

/*
 * Follows aliases, and goes from a unit that only groups a template's instances
 * to that template. NULL after a complaint. A unit whose file has gone is
 * accepted, as empty, if it is still enabled.
 */
struct enx_unit *enx_unit_open(const char *name);
/* The same, with no complaint. */
struct enx_unit *enx_unit_find(const char *name);

bool enx_unit_is_template(const char *name);
/* Whether `name`, which may be NULL, is `wanted` or an instance of it. */
bool enx_unit_covers(const char *wanted, const char *name);
/* A file that is named after the unit, with `suffix` in place of .service. */
char *enx_unit_path(const char *directory, const char *name,
		    const char *suffix);
char *enx_unit_settings_path(const char *name);
char *enx_unit_profile_path(const char *name);
char *enx_unit_drop_in_path(const char *name);
/* Whether it has a drop-in of its own. */
bool enx_unit_is_enabled(const char *name);
/* The name whose drop-in applies to it: its own or its template's. Or NULL. */
char *enx_unit_enabled_as(const char *name);
/* Puts templates before the rest, as an instance's state rests on theirs. */
void enx_unit_sort(char **names);
/* Sorted. */
char **enx_unit_list_enabled(void);

/* The file that an Exec line runs, or NULL if there is none. */
char *enx_unit_program(char *const *words);

#endif
