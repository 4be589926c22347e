/* SPDX-License-Identifier: MIT */
/* Carries a frame from a function's entry to each of its instructions. */
#ifndef DISASM_PROPAGATE_H
#define DISASM_PROPAGATE_H

#include "tools/enx-disasm/program/body.h"

struct enx_flow {
	struct enx_frame *before; /* for each node that is `reached` */
	bool *reached;
	/*
	 * All paths agree on the stack's height, and return from the right one.
	 */
	bool balanced;
};

/*
 * Sets `stops` on calls that the code after them shows not to return. In a
 * described body, a node that no path reaches starts from its own rule.
 */
void enx_flow_run(struct enx_flow *flow, struct enx_body *body,
		  struct enx_program *program, const struct enx_frame *entry);
void enx_flow_free(struct enx_flow *flow);

#endif
