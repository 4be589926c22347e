/* SPDX-License-Identifier: MIT */
/*
 * The `user` back end, for a machine that has no module. It needs no privilege,
 * and has four layers, each of which works without the others:
 *
 * patches   each syscall instruction that can be reached jumps to the gate
 * dispatch  any other raises SIGSYS, whose handler leads to the gate too
 * filter    the gate's own instruction needs a secret for a call that it checks
 * seals     the kernel keeps the library's code and the maps as they are
 */
#ifndef LIBENX_USER_USER_H
#define LIBENX_USER_USER_H

#include "libenx/backend/interface.h"

extern ENX_HIDDEN const struct enx_backend enx_backend_user;

/* Tells the walker of the gate, if this is the back end. */
void enx_user_hook(struct enx_space *space);

#endif
