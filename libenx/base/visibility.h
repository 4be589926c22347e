/* SPDX-License-Identifier: MIT */
/* The library exports only what is marked so. */
#ifndef LIBENX_VISIBILITY_H
#define LIBENX_VISIBILITY_H

#define ENX_EXPORT __attribute__((visibility("default")))
/* On a declaration, it spares each use a load from the GOT. */
#define ENX_HIDDEN __attribute__((visibility("hidden")))

#endif
