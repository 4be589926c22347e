/* SPDX-License-Identifier: MIT */
/*
 * Fills in the status block, which `enx status` reads from the process's
 * memory. Nothing in the library reads it back.
 */
#ifndef LIBENX_STATUS_H
#define LIBENX_STATUS_H

#include <enx/status.h>

#include "libenx/base/read-only.h"

/* The part that never changes. Just before start-up ends. */
void enx_status_start(void);
/* The part that follows the objects. */
void enx_status_update(struct enx_draft draft, enum enx_flow_source flow);
/* For a back end that has no module to say how many calls the table holds. */
void enx_status_note_table(struct enx_draft draft, uint32_t size);

#endif
