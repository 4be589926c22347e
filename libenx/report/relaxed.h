/* SPDX-License-Identifier: MIT */
/*
 * Counts or refuses relaxations: the places, listed in <enx/relaxations.def>,
 * where a check passes because it cannot decide.
 */
#ifndef LIBENX_RELAXED_H
#define LIBENX_RELAXED_H

#include "core/walk/walk-state.h"

/* Counts once each of those that a process is under from its start. */
void enx_relaxed_start(void);
/* For a set of which the back end will not hear. */
void enx_relaxed_count(uint32_t set);
/* False, and sets the walk's fault, if ENX_REQUIRE=full forbids them. */
bool enx_relaxed_permit(struct enx_walk *walk);

#endif
