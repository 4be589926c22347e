/* SPDX-License-Identifier: MIT */
/* Finds the files that describe a service. */
#ifndef TOOL_UNIT_FILES_H
#define TOOL_UNIT_FILES_H

/* NULL unless it is an instance. */
char *enx_unit_template(const char *name);
/* The real path of its unit file, or of its template's. Or NULL. */
char *enx_unit_file(const char *name);
/*
 * Its drop-ins, in the order in which they apply. A running systemd is asked
 * first. They are searched for too, as it does not know of a template's, nor
 * always that there are new ones.
 */
char **enx_unit_drop_ins(const char *name);

#endif
