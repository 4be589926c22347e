/* SPDX-License-Identifier: MIT */
/* A failed walk as text. */
#ifndef LIBENX_FINDING_H
#define LIBENX_FINDING_H

#include <enx/text.h>

#include "core/walk/walk-state.h"

/* Adds the end of the violation's line, from `reason=` on. */
void enx_finding_describe(const struct enx_walk *failed, struct enx_text *text);
/* Adds an address as object+offset. */
void enx_finding_add_frame(struct enx_text *text, uint64_t ip);
/* Adds the fields `frame` and `callee`. */
void enx_finding_add_site(struct enx_text *text, const struct enx_walk *failed);

#endif
