/* SPDX-License-Identifier: MIT */
/*
 * Watches the calls that change mappings. The library's own memory is sealed,
 * and code that the program has changed may no longer make a system call.
 */
#ifndef LIBENX_USER_MEMORY_H
#define LIBENX_USER_MEMORY_H

#include <stdbool.h>

#include <enx/abi.h>

#include "libenx/intercept/frame.h"

bool enx_user_memory_watches(uint32_t number);
void enx_user_memory_before(struct enx_user_call *call);
void enx_user_memory_after(const struct enx_user_call *call);

/* Whether the program has unmapped this code, mapped over it or made it
 * writable. */
bool enx_user_is_in_doubt(uint64_t address);
/* From now on no call is a plain one, as when some code is in doubt. */
void enx_user_see_all_calls(void);
/* Whether the loader has mapped code since enx_user_forget_loads(). */
bool enx_user_has_loaded(void);
void enx_user_forget_loads(void);

#endif
