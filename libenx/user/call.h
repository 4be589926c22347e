/* SPDX-License-Identifier: MIT */
/* Judges each call that is not a plain one, and says how gate.S is to make it.
 */
#ifndef LIBENX_USER_CALL_H
#define LIBENX_USER_CALL_H

#include <stdbool.h>

#include "libenx/intercept/frame.h"
#include "libenx/backend/interface.h"

void enx_user_calls_start(const struct enx_client *client);
/* Whether the gate must see such a call, even if it is in the table. */
bool enx_user_must_see(uint32_t number);

#endif
