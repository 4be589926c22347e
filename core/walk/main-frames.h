/* SPDX-License-Identifier: MIT */
/*
 * The three frames from main's caller up to the process's entry point. They are
 * the same in every walk of the first thread, so their calls are checked once,
 * at start-up, and a walk only compares their return addresses.
 */
#ifndef CORE_MAIN_FRAMES_H
#define CORE_MAIN_FRAMES_H

#include "root.h"
#include "stack-read.h"

/* Sets the space's `main_frames`, if libc starts main in the usual way. */
void enx_main_frames_find(struct enx_space *space);

/* `sp` is just above main's return address, which is the first of the three. */
static inline bool enx_main_frames_match(const struct enx_walk *walk,
					 uint64_t sp)
{
	const struct enx_main_frames *frames = &walk->space->main_frames;
	const struct enx_range above = { 0, walk->stack.end };
	uint64_t ip;

	_Pragma("GCC unroll 2") for (int i = 1; i < ENX_MAIN_FRAMES; i++)
	{
		sp += frames->sizes[i - 1];
		if (!enx_stack_read(above, sp - 8, &ip) || ip != frames->ips[i])
			return false;
	}
	return enx_root_is_entry(walk, walk->space->program, frames->rule, sp);
}

#endif
