/* SPDX-License-Identifier: MIT */
/* Profiles: reading one, and adding to one what has been learned. */
#ifndef TOOL_PROFILE_H
#define TOOL_PROFILE_H

#include <glib.h>

#include "core/profile/profile-text.h"

#define ENX_PROFILE_SUFFIX ".profile"

struct enx_profile_file {
	char *text; /* NULL if there is no such file */
	uint32_t digest;
	bool jit, switches;
};

/* NULL, or the fault and its line. A missing file is one only if `needed`. */
char *enx_profile_read(const char *path, bool needed,
		       struct enx_profile_file *file);
/* The same, for one that a protected process of any user is to read. */
char *enx_profile_vet(const char *path, struct enx_profile_file *file);

/*
 * `old`, which may be NULL, and after it those of `lines` that say something
 * new. Gives their number, or -1 after a complaint.
 */
int enx_profile_merge(const char *old, char **lines, char **merged);

#endif
