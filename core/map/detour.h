/* SPDX-License-Identifier: MIT */
/* A hook, as a profile lists it and as the walker follows it. */
#ifndef CORE_DETOUR_H
#define CORE_DETOUR_H

#include <stdint.h>

#define ENX_MAX_DETOURS 256

/*
 * A function that the program has put in the place of another, by changing a
 * GOT slot or the other's code. A file is known by the low half of its digest.
 */
struct enx_detour {
	uint32_t name; /* of the hooked import, or 0 */
	uint32_t target_file, hook_file;
	uint64_t target, hook; /* addresses in those files */
};

#endif
