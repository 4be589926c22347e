// SPDX-License-Identifier: MIT
#include "state.h"

#include "libenx/base/read-only.h"

struct enx_user_fixed enx_user ENX_FIXED;
struct enx_user_policy enx_user_policy ENX_TABLE;
uint32_t enx_user_doubt_count;
bool enx_user_rerouted;
