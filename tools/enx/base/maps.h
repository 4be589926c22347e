/* SPDX-License-Identifier: MIT */
/* Gets files their maps. */
#ifndef TOOL_MAPS_H
#define TOOL_MAPS_H

#include <glib.h>
#include <stdbool.h>

#include "core/map/map.h"

struct enx_harvest {
	unsigned int analysed, failed;
};

/* Says which file it is at on standard error, unless `quiet`. */
struct enx_harvest enx_maps_prepare(const char *store, const GPtrArray *files,
				    bool quiet);

/* From a store, or newly made. False after a complaint. */
bool enx_maps_get(const char *store, const char *path, struct enx_map *map);

#endif
