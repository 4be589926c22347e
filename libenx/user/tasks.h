/* SPDX-License-Identifier: MIT */
/* Calls that make a thread or a process, whose child also comes out of the
 * gate. */
#ifndef LIBENX_USER_TASKS_H
#define LIBENX_USER_TASKS_H

#include <stdbool.h>

#include "libenx/intercept/frame.h"

bool enx_user_makes_task(uint32_t number);
void enx_user_tasks_before(struct enx_user_call *call);
/* In the parent. */
void enx_user_tasks_after(void);

#endif
