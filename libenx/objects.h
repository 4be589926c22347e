/* SPDX-License-Identifier: MIT */
/* Keeps the table of objects in step with the loader. */
#ifndef LIBENX_OBJECTS_H
#define LIBENX_OBJECTS_H

/* Lists the objects that the process starts with. */
void enx_objects_start(void);
/* The caller holds the loader's lock. No system call unless they differ. */
void enx_objects_sync(void);

/* The site that opens an update. */
extern const char enx_objects_updating[];

#endif
