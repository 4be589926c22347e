// SPDX-License-Identifier: MIT
/* A _dl_find_object that, like one built for AVX, clears whole registers. */
#include <dlfcn.h>
#include <link.h>

#include "libenx/glibc/early.h"

/* dlsym would come back here by way of its wrapper. */
int _dl_find_object(void *address, struct dl_find_object *found) /* NOLINT */
{
	static __typeof__(_dl_find_object) *next;

	for (const struct link_map *map = _r_debug.r_map; !next;
	     map = map->l_next)
		if (map->l_ld == _DYNAMIC)
			next = enx_early_after(map, "_dl_find_object");
	__asm__ volatile("vzeroall");
	return next(address, found);
}
