/* SPDX-License-Identifier: MIT */
/* The checks of enx doctor. Each adds one finding to a list. */
#ifndef TOOL_DIAGNOSIS_H
#define TOOL_DIAGNOSIS_H

#include "tools/enx/base/output.h"

/* `result` is "ok", "warn" or "fail". Only the first has no cure. */
void enx_diagnose(json_object *findings, const char *check, const char *result,
		  const char *cure, const char *format, ...)
	G_GNUC_PRINTF(5, 6);

/* The kernel of that release, its module, and whether that may be loaded. */
void enx_diagnose_kernel(json_object *findings, const char *release,
			 bool running);
/* What the library needs of this machine. */
void enx_diagnose_system(json_object *findings);

#endif
