// SPDX-License-Identifier: MIT
#include "calltype.h"

#include "core/walk/walk-state.h"
#include "libenx/base/hints.h"
#include "libenx/glibc/loaded.h"
#include "libenx/objects/list.h"
#include "libenx/objects/reach.h"

static int call_type(uint32_t name)
{
	return enx_link_call_type(&enx_reach_of(ENX_LIVE)->link, name);
}

/* If the back end cannot say, the loader's lists and a hint have to. */
static bool has_unlisted(const struct enx_walk *walk)
{
	if (walk->unlisted != ENX_UNLISTED_UNKNOWN)
		return walk->unlisted == ENX_UNLISTED_SOME;
	return enx_objects_count(ENX_LIVE)->unlisted || enx_hints_unlisted() ||
	       enx_loaded_is_ahead(enx_objects_space());
}

static uint32_t blind_spots(const struct enx_walk *walk)
{
	uint32_t spots = has_unlisted(walk) ? ENX_RELAXED(UNLISTED_CODE) : 0;

	/* Under the program's own filter, the library follows no look-up. */
	if (enx_reach_misses_lookups(ENX_LIVE) ||
	    (walk->sandboxed && enx_reach_of(ENX_LIVE)->looks_up))
		spots |= ENX_RELAXED(UNSEEN_LOOKUPS);
	return spots;
}

void enx_check_calltype_hook(struct enx_space *space)
{
	space->call_type = call_type;
	space->blind_spots = blind_spots;
}
