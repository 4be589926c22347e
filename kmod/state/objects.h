/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The objects that the library has said are loaded. They let a violation be
 * named by its file, even where that file's code has been moved or changed.
 */
#ifndef KMOD_OBJECTS_H
#define KMOD_OBJECTS_H

#include "state.h"

/* Serves ENX_OP_OBJECT. */
int enx_objects_add(struct enx_process *process, u64 address, u64 size);
/* The latest that holds the address, or NULL. It lives as long as the process.
 */
const struct enx_loaded *enx_objects_find(const struct enx_process *process,
					  u64 address);
/* Whether only the loader has written to the code there. */
bool enx_objects_is_relocated(const struct enx_process *process, u64 address);
/* Ends that for the objects in a range that is about to change. */
void enx_objects_forget_relocation(struct enx_process *process,
				   struct enx_range range);

#endif
