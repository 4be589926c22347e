/* SPDX-License-Identifier: MIT */
/* What the process's code can reach, kept in step with its objects. */
#ifndef LIBENX_REACH_H
#define LIBENX_REACH_H

#include "walk.h"

struct enx_tables;

/* These two follow the listing of objects. False if there is no memory. */
bool enx_reach_start(void);
/* `name` is one that dlsym was given, or 0. */
bool enx_reach_catch_up(struct enx_tables *draft, uint32_t name);
bool enx_reach_lacks(uint32_t name);

/* NULL if it has no map. */
const struct enx_object *enx_reach_program(const struct enx_tables *tables);
/* The object's part in the link, or -1 if that does not account for it. */
int enx_reach_part(const struct enx_tables *tables,
		   const struct enx_object *object);

/* For struct enx_space. */
int enx_reach_call_type(uint32_t name);
uint32_t enx_reach_blind_spots(const struct enx_walk *walk);

#endif
