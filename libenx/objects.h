/* SPDX-License-Identifier: MIT */
/* Keeps the table of objects in step with the loader. */
#ifndef LIBENX_OBJECTS_H
#define LIBENX_OBJECTS_H

#include <stdbool.h>
#include <stdint.h>

/* Between dlsym's wrapper and the update that it causes. */
extern __thread struct enx_lookup {
	uint32_t name; /* the enx_map_name() that is to be looked for, or 0 */
	bool failed; /* the tables do not account for it */
} enx_lookup __attribute__((tls_model("initial-exec")));

/* Lists the objects that the process starts with. */
void enx_objects_start(void);
/*
 * The caller holds the loader's lock. No system call unless the two differ, or
 * code has just been `loaded`: the module waits to hear that it is listed, even
 * if it has come back to the same place.
 */
void enx_objects_sync(bool loaded);
/* Ends an update. `incomplete` if the loader has an object that it missed. */
bool enx_objects_commit(bool incomplete);

/* The site that opens an update. */
extern const char enx_objects_updating[];

#endif
