/* SPDX-License-Identifier: MIT */
/*
 * The site of a violation: the failing frame and the one below it. Its ID is
 * what an operator exempts with ENX_ALLOW.
 */
#ifndef LIBENX_SITE_H
#define LIBENX_SITE_H

#include "core/walk/walk-state.h"

const char *enx_site_reason(enum enx_fault fault);
/* The object that is loaded at `ip`, or NULL. */
const struct enx_object *enx_site_object(uint64_t ip,
					 struct enx_object *scratch);
/* The same in every run, until either frame's file changes. 0 if it has none.
 */
uint64_t enx_site_id(const struct enx_walk *walk, enum enx_fault fault);

#endif
