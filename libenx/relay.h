/* SPDX-License-Identifier: MIT */
/* Stands between the wrappers that start programs and libc. See follow.h. */
#ifndef LIBENX_RELAY_H
#define LIBENX_RELAY_H

/* Once the wrappers know their targets, and before they choose their ways. */
void enx_relay_start(void);

#endif
