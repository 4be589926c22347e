/* SPDX-License-Identifier: MIT */
/* A unit's INI file under /etc/enx. */
#ifndef TOOL_CONFIG_FILE_H
#define TOOL_CONFIG_FILE_H

#include "config.h"

/*
 * Sets `*text` to the file's, or to NULL if there is none, which leaves the
 * defaults. NULL, or the fault and its line.
 */
char *enx_config_read(const char *path, struct enx_config *config, char **text);
/* Reads the settings that apply to a unit. False after a complaint. */
bool enx_config_of(const char *unit, struct enx_config *config);
char *enx_config_render(const struct enx_config *config);

#endif
