/* SPDX-License-Identifier: MIT */
/*
 * Replaces syscall instructions by jumps to the gate, so that they need no
 * SIGSYS. Each jump leads to a stub in memory near its object. The stub runs
 * what the jump has displaced, puts the site's address in rcx, and enters the
 * gate.
 */
#ifndef LIBENX_INTERCEPT_PATCHES_H
#define LIBENX_INTERCEPT_PATCHES_H

#include <ucontext.h>

#include "core/space/space.h"
#include "libenx/base/read-only.h"

/*
 * Patches each site that has become reachable. No thread can be running such
 * code yet. False if one of libc's could not be written.
 */
bool enx_user_patch(struct enx_draft draft);
/* Whether the gate may use the stack of a call from there. `object` may be
 * NULL. */
bool enx_user_has_room(const struct enx_object *object, uint32_t number);
bool enx_user_overlaps_stubs(struct enx_range range);
/*
 * If a signal has found a thread between a site and the gate, where no unwinder
 * knows its way, moves it to one or the other.
 */
void enx_user_leave_stub(greg_t *regs, bool may_go_back);

#endif
