/* SPDX-License-Identifier: MIT */
/*
 * Unwind data for assembly is often right only at calls, or nowhere. Where the
 * instructions contradict it, their word is taken instead.
 */
#ifndef DISASM_REPAIR_H
#define DISASM_REPAIR_H

#include "tools/enx-disasm/program/body.h"

/* For both, the nodes of `body` have the rules that its unwind data gives. */
bool enx_repair_is_due(const struct enx_program *program,
		       const struct enx_body *body);
void enx_repair(struct enx_program *program, struct enx_body *body);

#endif
