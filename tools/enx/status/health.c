// SPDX-License-Identifier: MIT
#include "health.h"

#include "tools/enx/base/times.h"
#include "tools/enx/settings/config-file.h"
#include "tools/enx/settings/programs.h"
#include "tools/enx/settings/stored.h"

unsigned int enx_health_objections(const struct enx_member *member,
				   const struct enx_config *config)
{
	guint place = member->protection.program;

	if (!place && member->task.exe)
		place = enx_programs_find(config, member->task.exe);
	return enx_member_reasons(member) &
	       ~enx_programs_resolve(config, place).accepted;
}

/* Whoever has changed the settings after a kill has dealt with it. */
static uint64_t recent_since(const char *service, const char *owner)
{
	g_autofree char *mark = owner ? enx_unit_drop_in_path(owner) :
					enx_stored_off_path(service);
	uint64_t yesterday = g_get_real_time() - G_TIME_SPAN_DAY;
	uint64_t changed = enx_time_of_file(mark);

	return MAX(yesterday, changed);
}

bool enx_health_take(const struct enx_service *service, uint64_t since,
		     struct enx_health *health)
{
	g_autofree char *owner = enx_unit_enabled_as(service->name);
	const struct enx_census *census = &health->census;
	unsigned int objections = 0;

	*health = (struct enx_health){ .service = service, .enabled = owner };
	if (!enx_census_take(service, &health->census))
		return false;
	if (!enx_config_of(service->name, &health->config))
		enx_config_init(&health->config);
	/* enx survey would otherwise read the journal for each of the
	 * machine's. */
	health->ledger = owner || census->state < ENX_UNPROTECTED ?
				 enx_ledger_of(service->name, census) :
				 enx_ledger_read(service->name);
	enx_for_each_member(member, census)
		objections |= enx_health_objections(member, &health->config);
	health->accepted = census->reasons & ~objections;
	health->recent_kill = health->ledger.last_kill >=
			      (since ?: recent_since(service->name, owner));
	health->ok = !objections && !health->recent_kill &&
		     census->state != ENX_UNPROTECTED &&
		     census->state != ENX_FAILED;
	return true;
}
