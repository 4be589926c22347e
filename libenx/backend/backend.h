/* SPDX-License-Identifier: MIT */
/* The back end that this process has. interface.h says what each call does. */
#ifndef LIBENX_BACKEND_H
#define LIBENX_BACKEND_H

#include "interface.h"
#include "libenx/base/visibility.h"

/*
 * Chooses the strongest one that can be used, and enrols with it. `user` runs
 * checks of its own, and so lies in a layer above this one.
 */
void enx_backend_start(const struct enx_client *client,
		       const struct enx_backend *user);
const struct enx_backend *enx_backend(void);

extern ENX_HIDDEN struct enx_abilities enx_backend_abilities;

static inline const struct enx_abilities *enx_backend_can(void)
{
	return &enx_backend_abilities;
}

#endif
