/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells the gate where a relative path starts, as it may make no call to ask.
 */
#ifndef KMOD_DIRECTORY_H
#define KMOD_DIRECTORY_H

#include "call.h"

/* Writes the string of ENX_EXTEND_DIRECTORIES, and gives its size or 0. */
size_t enx_directory_describe(const struct enx_call *call,
			      char text[ENX_DIRECTORY_SIZE]);

static inline bool enx_directory_is_wanted(const struct enx_process *process)
{
	return process->image.extension.flags & ENX_EXTEND_DIRECTORIES;
}

#endif
