// SPDX-License-Identifier: MIT
#include "mtd.h"

#include <enx/guarded.h>

#include "libenx/backend/backend.h"
#include "libenx/config/settings.h"

bool enx_check_mtd_pick(struct enx_calls *picked)
{
	const struct enx_narrowing *picks = &enx_settings()->picks;

	if (!(enx_settings()->checks & ENX_CHECK_MTD) ||
	    !enx_backend_can()->takes_picks)
		return false;
	for (uint32_t number = 0; number < ENX_FLOW_CALLS; number++)
		if (enx_calls_hold(&picks->added, number) ||
		    (enx_guarded_name(number) &&
		     !enx_calls_hold(&picks->removed, number)))
			enx_calls_add(picked, number);
	return true;
}
