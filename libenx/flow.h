/* SPDX-License-Identifier: MIT */
/* The order of calls that the module is to hold this process to. */
#ifndef LIBENX_FLOW_H
#define LIBENX_FLOW_H

#include <stdbool.h>

#include <enx/abi.h>

struct enx_tables;

/*
 * Sets the status's `flow`. Unless that is none, fills in `flow`, which starts
 * as zeros. False if there is no memory.
 */
bool enx_flow_draw_up(struct enx_tables *tables, struct enx_flow *flow);

#endif
