/* SPDX-License-Identifier: MIT */
/* What `enx inspect` says of a program's calls through pointers. */
#ifndef TOOL_SURFACE_H
#define TOOL_SURFACE_H

#include "linked.h"

/*
 * Adds "indirect_sites" and "surface". If `listed`, the second has each site
 * from which a swapped pointer can lead to exec, system or mprotect.
 */
void enx_surface_describe(json_object *report, const struct enx_linked *linked,
			  bool listed);

#endif
