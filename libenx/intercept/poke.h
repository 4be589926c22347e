/* SPDX-License-Identifier: MIT */
/* Writes to code, at start-up or in an update. */
#ifndef LIBENX_INTERCEPT_POKE_H
#define LIBENX_INTERCEPT_POKE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <enx/abi.h>

/*
 * Where memory may not be made writable and executable, as under systemd's
 * MemoryDenyWriteExecute, this goes through /proc/self/mem.
 */
struct enx_poker {
	struct enx_range pages;
	int memory; /* that file, or -1 */
};

/* False if there is no way. The range is readable and executable, and stays so.
 */
bool enx_poke_begin(struct enx_poker *poker, struct enx_range range);
bool enx_poke(const struct enx_poker *poker, uint64_t address,
	      const void *bytes, size_t size);
void enx_poke_end(const struct enx_poker *poker);

#endif
