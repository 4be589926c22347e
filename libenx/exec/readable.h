/* SPDX-License-Identifier: MIT */
/*
 * Whether what a program passes to exec can be read, without faulting on it.
 * Under the program's own seccomp filter there is no way to ask, so it can.
 */
#ifndef LIBENX_READABLE_H
#define LIBENX_READABLE_H

#include <stdbool.h>

bool enx_is_readable_string(const char *string);
/* Of strings, ending in NULL. It may be NULL itself. */
bool enx_is_readable_list(char *const *list);

#endif
