/* SPDX-License-Identifier: MIT */
/*
 * Finds out that objects have come or gone. dlopen cannot be wrapped, as it
 * picks its search path by its caller's address, and glibc's own loads would
 * never pass a wrapper anyway.
 */
#ifndef LIBENX_LOAD_EVENTS_H
#define LIBENX_LOAD_EVENTS_H

#include <stdint.h>

/*
 * Is called after start-up, under the loader's lock if an object is new. `init`
 * is an address in the object whose _init is running, or else 0.
 */
typedef void enx_load_listener(uint64_t init);

/* After enx_loaded_start(). `closed` follows a dlclose, and is to poll. */
void enx_load_events_start(enx_load_listener *listener, void (*closed)(void));
/*
 * Has the listener called now, under the loader's lock. This clears dlerror, so
 * use it only beside a call that does so anyway.
 */
void enx_load_events_poll(void);

#endif
