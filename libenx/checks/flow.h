/* SPDX-License-Identifier: MIT */
/*
 * The check `flow`: each system call is one that can follow the thread's last.
 * The back end enforces that. The library gives it the graph of those steps,
 * from the profile or by analysis.
 */
#ifndef LIBENX_FLOW_H
#define LIBENX_FLOW_H

#include <enx/abi.h>
#include <enx/status.h>

#include "libenx/base/read-only.h"

/*
 * Says where the graph comes from. Unless that is ENX_FLOW_NONE, fills in
 * `flow`, which starts as zeros. False if there is no memory.
 */
bool enx_check_flow_fill(struct enx_draft draft, struct enx_flow *flow,
			 enum enx_flow_source *source);

#endif
