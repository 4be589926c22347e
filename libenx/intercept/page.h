/* SPDX-License-Identifier: MIT */
/* Gives page-code.S its second address, and turns dispatch on. */
#ifndef LIBENX_INTERCEPT_PAGE_H
#define LIBENX_INTERCEPT_PAGE_H

#include <stdbool.h>

#include <enx/abi.h>

/* From then on, all the library's own calls go through that page. */
bool enx_user_route_open(void);
/* Empty before that. */
struct enx_range enx_user_route_range(void);
/* Whether the kernel lets this process have dispatch. */
bool enx_user_can_dispatch(void);
/* For this thread: any other instruction's system call raises SIGSYS, or no
 * longer does. */
bool enx_user_set_dispatch(bool on);

#endif
