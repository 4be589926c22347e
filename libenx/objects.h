/* SPDX-License-Identifier: MIT */
/* Keeps the table of objects in step with the loader. */
#ifndef LIBENX_OBJECTS_H
#define LIBENX_OBJECTS_H

#include <stdint.h>

/* The enx_map_name() that dlsym is about to look for, or 0. */
extern __thread uint32_t enx_looking_up
	__attribute__((tls_model("initial-exec")));

/* Lists the objects that the process starts with. */
void enx_objects_start(void);
/* The caller holds the loader's lock. No system call unless they differ. */
void enx_objects_sync(void);

/* The site that opens an update. */
extern const char enx_objects_updating[];

#endif
