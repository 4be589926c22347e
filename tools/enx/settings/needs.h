/* SPDX-License-Identifier: MIT */
/* The files whose maps something needs. */
#ifndef TOOL_NEEDS_H
#define TOOL_NEEDS_H

#include "config.h"
#include "tools/enx/systemd/unit.h"

struct enx_needs {
	GPtrArray *files; /* real paths, each once */
	GHashTable *known;
	GPtrArray *programs; /* each a GStrv: a program, then its libraries */
	bool failed; /* after a complaint */
};

void enx_needs_init(struct enx_needs *needs);
/* The library, the vDSO and the name services, which any process may load. */
void enx_needs_add_common(struct enx_needs *needs);
/* A program or library with what it links to, or those below a directory. */
void enx_needs_add_path(struct enx_needs *needs, const char *path);
/* Every program and library below a directory, and nothing outside it. */
void enx_needs_add_tree(struct enx_needs *needs, const char *directory);
/*
 * What its unit names, what its processes have loaded, and what they had loaded
 * before. With `remember`, keeps the last two for the next time.
 */
void enx_needs_add_unit(struct enx_needs *needs, const struct enx_unit *unit,
			const struct enx_config *config, bool remember);
/* The same by its name, with its stored settings. */
void enx_needs_add_named(struct enx_needs *needs, const char *name,
			 bool remember);

#endif
