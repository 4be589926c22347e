/* SPDX-License-Identifier: MIT */
/* Finds code as an attacker does, so that the program never takes its address.
 */
#ifndef TESTS_PLACE_H
#define TESTS_PLACE_H

#include <link.h>
#include <stdlib.h>

#include "../awkward/case.h"

/* From "FILE+OFFSET". An empty FILE is the program. */
static inline char *find_place(const char *place)
{
	const char *plus = strrchr(place, '+');
	const struct link_map *map = _r_debug.r_map;

	CHECK(plus);
	while (map &&
	       !memmem(map->l_name, strlen(map->l_name), place, plus - place))
		map = map->l_next;
	CHECK(map);
	return (char *)map->l_addr + strtoul(plus + 1, NULL, 0);
}

#endif
