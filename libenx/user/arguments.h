/* SPDX-License-Identifier: MIT */
/* Reads what a call's argument points to, which the program may have got wrong.
 */
#ifndef LIBENX_USER_ARGUMENTS_H
#define LIBENX_USER_ARGUMENTS_H

#include <stdbool.h>

#include "libenx/intercept/frame.h"

/* Into the call's `copy`. Otherwise it answers the call with EFAULT, as the
 * kernel would. */
bool enx_user_copy_in(struct enx_user_call *call, uint64_t address,
		      size_t size);
/* Under the program's own filter nothing can be asked, and all memory counts as
 * readable. */
bool enx_user_can_read(const struct enx_user_call *call, uint64_t address,
		       size_t size);

#endif
