/* SPDX-License-Identifier: MIT */
/*
 * With -fsplit-stack, a function that finds too little room calls __morestack,
 * which calls the rest of that function on a new segment. The unwind data of
 * __morestack hides the first of those two calls.
 */
#ifndef DISASM_SPLIT_STACK_H
#define DISASM_SPLIT_STACK_H

#include "tools/enx-disasm/program/body.h"

/* If the body is __morestack's, makes its rules lead to its true caller. */
void enx_split_stack_mend(struct enx_program *program, struct enx_body *body);

#endif
