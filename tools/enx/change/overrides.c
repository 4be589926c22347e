// SPDX-License-Identifier: MIT
#include "overrides.h"

#include <string.h>

#include "tools/common/message.h"
#include "tools/enx/settings/fallback.h"
#include "tools/enx/status/ledger.h"

bool enx_overrides_end(const struct enx_unit *unit, const GArray *services)
{
	g_auto(GStrv) seen = enx_ledger_list(unit->name);
	bool ended = false;

	for (char **name = seen; *name; name++) {
		bool own = !strcmp(*name, unit->name) ||
			   !enx_unit_is_enabled(*name);
		int error;

		if (!own || !enx_ledger_read(*name).switched)
			continue;
		error = enx_ledger_switch(*name, false);
		if (error)
			enx_complain(*name, "it stays switched to audit: %s",
				     strerror(error));
		ended |= !error;
	}
	enx_for_each_service(service, services)
		ended |= enx_fallback_end(service->name);
	return ended;
}
