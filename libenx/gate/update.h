/* SPDX-License-Identifier: MIT */
/*
 * An update: brings the tables and the back end's policy into step with the
 * loader, after an object has come or gone, or before dlsym finds a new
 * function.
 */
#ifndef LIBENX_UPDATE_H
#define LIBENX_UPDATE_H

#include <stdbool.h>
#include <stdint.h>

#include "libenx/checks/sealed-data.h"

/* The enx_load_listener. It makes no system call unless there is work to do. */
void enx_update_on_load(uint64_t init);
/* Makes one now, if there is work to do. */
void enx_update_poll(void);
/* Gives 0 or an errno. */
int enx_update_for_sealing(struct enx_sealing change);
/* `name` is an enx_map_name(). False if the tables cannot account for it. */
bool enx_update_for_lookup(uint32_t name);

/* The `update` of our struct enx_client. */
void enx_update_run(bool opened);
/* Ends an update. `incomplete` if the loader has an object that it missed. */
bool enx_update_commit(bool incomplete);
/* Locks the program's own memory, as mlockall was to. False if it cannot. */
bool enx_update_for_locking(int flags);

#endif
