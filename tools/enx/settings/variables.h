/* SPDX-License-Identifier: MIT */
/* Reads the ENX_* variables as settings. */
#ifndef TOOL_VARIABLES_H
#define TOOL_VARIABLES_H

#include "config.h"

/* NULL, or the variable that is wrong and what is expected. */
char *enx_variables_read(char **environment, struct enx_config *config);

#endif
