/* SPDX-License-Identifier: MIT */
/* Gathers what the checks want the back end to enforce, and hands it over. */
#ifndef LIBENX_POLICY_H
#define LIBENX_POLICY_H

#include <enx/status.h>

#include "libenx/backend/interface.h"
#include "libenx/base/read-only.h"

/*
 * In an update. Adds the draft's pins, table and order of calls to `rules`, and
 * says where the order comes from. False if the back end keeps the old ones.
 */
bool enx_policy_hand_over(struct enx_draft draft, struct enx_rules rules,
			  enum enx_flow_source *source);

#endif
