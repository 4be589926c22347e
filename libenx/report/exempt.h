/* SPDX-License-Identifier: MIT */
/* Lets a walk pass the faults that the operator has exempted, or learns them.
 */
#ifndef LIBENX_EXEMPT_H
#define LIBENX_EXEMPT_H

#include "core/space/space.h"

/* Sets the hook is_allowed, if anything can be. */
void enx_exempt_hook(struct enx_space *space);

#endif
