/* SPDX-License-Identifier: MIT */
/*
 * The check `calltype`: a sensitive function is reached only as the program's
 * code can reach it, which is directly, through a pointer, or not at all. The
 * walker asks as it meets each indirect call, and these hooks answer from the
 * link.
 */
#ifndef LIBENX_CALLTYPE_H
#define LIBENX_CALLTYPE_H

#include "core/space/space.h"

/* Sets the hooks call_type and blind_spots. */
void enx_check_calltype_hook(struct enx_space *space);

#endif
