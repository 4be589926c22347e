/* SPDX-License-Identifier: MIT */
/* Adds a function, whose nodes have their rules, to the program. */
#ifndef DISASM_RECORD_H
#define DISASM_RECORD_H

#include "body.h"

/* Returns the function's index. */
uint32_t enx_record(struct enx_program *program, const struct enx_body *body,
		    uint8_t flags);

#endif
