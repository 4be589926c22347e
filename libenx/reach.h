/* SPDX-License-Identifier: MIT */
/* What the process's code can reach, kept in step with its objects. */
#ifndef LIBENX_REACH_H
#define LIBENX_REACH_H

#include "walk.h"

/* Once the objects are listed. */
void enx_reach_start(void);
/* The tables are open. `name` is one that dlsym was given, or 0. */
void enx_reach_catch_up(uint32_t name);
bool enx_reach_lacks(uint32_t name);

/* NULL if it has no map. */
const struct enx_object *enx_reach_program(void);
/* The object's part in the link, or -1 if that does not account for it. */
int enx_reach_part(const struct enx_object *object);

/* For struct enx_space. */
int enx_reach_call_type(uint32_t name);
bool enx_reach_is_blind(const struct enx_walk *walk);

#endif
