/* SPDX-License-Identifier: MIT */
/* What `enx inspect` says of the order of a program's system calls. */
#ifndef TOOL_ORDER_REPORT_H
#define TOOL_ORDER_REPORT_H

#include <enx/abi.h>

#include "linked.h"

struct enx_graph {
	struct enx_flow flow;
	struct enx_calls table;
	bool learned;
};

/* From `profile` if that is given and has one. Ends the process if it is bad.
 */
struct enx_graph *enx_flow_find(const struct enx_linked *linked,
				const char *program, const char *profile);
/* Adds "flow". */
void enx_flow_describe(json_object *report, const struct enx_graph *graph);
/* For Graphviz. */
void enx_flow_draw(const struct enx_graph *graph);

#endif
