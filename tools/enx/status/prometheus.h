/* SPDX-License-Identifier: MIT */
/* A report of enx status in Prometheus's text format. */
#ifndef TOOL_PROMETHEUS_H
#define TOOL_PROMETHEUS_H

#include "tools/enx/base/output.h"

void enx_prometheus_print(json_object *report);

#endif
