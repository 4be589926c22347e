/* SPDX-License-Identifier: MIT */
/* The order of calls that the module is to hold this process to. */
#ifndef LIBENX_FLOW_H
#define LIBENX_FLOW_H

#include <stdbool.h>

#include <enx/abi.h>

/* Fills in `flow`, which starts as zeros. False if there is to be none. */
bool enx_flow_draw_up(struct enx_flow *flow);

#endif
