/* SPDX-License-Identifier: MIT */
/* Changes several units. One that fails does not keep the others from it. */
#ifndef TOOL_EACH_H
#define TOOL_EACH_H

#include "change.h"

/* Reports, and gives an exit status or ends the process. */
typedef int enx_changer(struct enx_change change, const char *unit,
			const void *context);

/* Prints one report with a list of "units". Gives the worst status. */
int enx_change_all(struct enx_change change, char **units, enx_changer *changer,
		   const void *context);
/* The same, but a single unit's report stands alone. */
int enx_change_each(struct enx_change change, char **units,
		    enx_changer *changer, const void *context);

#endif
