/* SPDX-License-Identifier: MIT */
/*
 * The back end `wrappers`: nothing outside the library enforces. Each wrapper
 * acts on its own verdict, so a call that passes no wrapper goes unseen.
 */
#ifndef LIBENX_WRAPPERS_H
#define LIBENX_WRAPPERS_H

#include "interface.h"

extern const struct enx_backend enx_backend_wrappers;

#endif
