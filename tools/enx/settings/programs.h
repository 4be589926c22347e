/* SPDX-License-Identifier: MIT */
/* Settings for one program within a unit: the [program] sections. */
#ifndef TOOL_PROGRAMS_H
#define TOOL_PROGRAMS_H

#include "config.h"

struct enx_program_config {
	char *path;
	GHashTable *settings; /* each value as text, by its key */
};

/* What a program may have of its own. It ends in NULL. */
extern const char *const enx_program_keys[];

/* Its place among the unit's, counted from 1, by any link to it. Or 0. */
guint enx_programs_find(const struct enx_config *config, const char *path);
/* The one that is there already, or a new one. */
struct enx_program_config *enx_programs_add(struct enx_config *config,
					    const char *path);
/* NULL, or what is wrong and what is expected. */
const char *enx_programs_set(struct enx_program_config *program,
			     const char *key, const char *value);
/* The settings in force for the program at that place. 0 is any other. */
struct enx_config enx_programs_resolve(const struct enx_config *config,
				       guint place);
/* ENX_PER_PROGRAM's value. */
char *enx_programs_variable(const struct enx_config *config);
/* Adds what that value says. NULL, or what is wrong. */
const char *enx_programs_read_variable(struct enx_config *config,
				       const char *value);
/* As enx_config_conflict(), for the unit and for each of its programs. */
const char *enx_programs_conflict(const struct enx_config *config);

#endif
