/* SPDX-License-Identifier: MIT */
/* The checks `origin` and `allowlist`, for a call that is not a plain one. */
#ifndef LIBENX_USER_SITES_H
#define LIBENX_USER_SITES_H

#include "libenx/intercept/frame.h"

/* It may answer the call. */
void enx_user_check_site(struct enx_user_call *call);

#endif
