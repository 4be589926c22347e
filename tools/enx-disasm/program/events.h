/* SPDX-License-Identifier: MIT */
/* The control-flow graph that the order of system calls is worked out from. */
#ifndef DISASM_EVENTS_H
#define DISASM_EVENTS_H

#include "body.h"

/* `falls` if control can go on to the next instruction. */
void enx_events_note(struct enx_program *program, const struct enx_node *node,
		     uint32_t function, bool falls);
void enx_events_note_pads(struct enx_program *program,
			  const struct enx_body *body, uint32_t function,
			  const enx_addresses *pads);
/* Fills in `events` and `starts`. Needs the pins and the imports. */
void enx_events_build(struct enx_program *program);

#endif
