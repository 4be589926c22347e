// SPDX-License-Identifier: MIT
#include "policy.h"

#include "flow.h"
#include "reach.h"
#include "tables.h"

#define POLICY_SIZE(pins) \
	(sizeof(struct enx_policy) + (pins) * sizeof(uint64_t))
/* The module reads only pages that are present, and one may have been moved. */
#define MAX_TRIES 4

_Static_assert(ENX_POLICY_CALLS == ENX_MAP_CALLS, "one size of table");

struct draft {
	const struct enx_tables *tables;
	struct enx_policy *policy;
	uint32_t count; /* can pass the limit */
	struct enx_calls passed;
	bool all_passed;
};

void enx_policy_start(void)
{
	struct enx_status *status = &enx_tables.status;

	enx_tables.old_module =
		enx_request(ENX_OP_POLICY, NULL, 0) == -EOPNOTSUPP;
	enx_tables.uses_policy =
		!enx_tables.old_module &&
		status->checks & (ENX_CHECK_ORIGIN | ENX_CHECK_ALLOWLIST |
				  ENX_CHECK_FLOW);
	if (!enx_tables.old_module)
		return;
	/* The process counts as reduced only if the operator has asked for
	 * more. */
	status->offered =
		ENX_CHECKS_BASIC | (status->checks & ~ENX_CHECKS_DEFAULT);
	if (!enx_calls_are_none(&enx_tables.settings.narrowing.removed))
		status->offered |= ENX_CHECK_ALLOWLIST;
}

static void add(struct draft *draft, uint64_t site, uint32_t what)
{
	if (draft->count < ENX_MAX_PINS)
		draft->policy->pins[draft->count] = ENX_PIN(site, what);
	draft->count++;
}

static void add_passed(struct draft *draft, uint64_t site)
{
	add(draft, site, draft->all_passed ? ENX_PIN_SHARED : ENX_PIN_OPEN);
	for (uint32_t number = 0; number < ENX_MAP_CALLS; number++)
		if (enx_calls_hold(&draft->passed, number))
			add(draft, site, number);
}

/* An older module takes code that is not described to be so. */
static void add_mapless(struct draft *draft, const struct enx_object *object)
{
	if (!enx_tables.extended || draft->count + 2 > ENX_MAX_PINS)
		return;
	add(draft, object->start, ENX_PIN_OBJECT);
	add(draft, object->start, ENX_PIN_MAPLESS);
}

/* One whose pins do not fit counts as having no map. */
static void add_object(struct draft *draft, const struct enx_object *object)
{
	const struct enx_pin *pins =
		enx_map_table(&object->map, ENX_TABLE_PINS);
	uint32_t before = draft->count;

	add(draft, object->start, ENX_PIN_OBJECT);
	for (uint32_t i = 0; i < enx_map_count(&object->map, ENX_TABLE_PINS);
	     i++) {
		uint64_t site = object->start + pins[i].offset;

		if (pins[i].number < ENX_MAP_CALLS)
			add(draft, site, pins[i].number);
		else if (pins[i].number == ENX_PIN_UNRESOLVED)
			add(draft, site, ENX_PIN_OPEN);
		else if (pins[i].number == ENX_PIN_PASSED)
			add_passed(draft, site);
	}
	if (draft->count + 2 * draft->tables->space.count > ENX_MAX_PINS) {
		draft->count = before;
		add_mapless(draft, object);
	}
}

/* All that the library needs outside an update, whatever the table says. */
static void add_library(struct draft *draft)
{
	uint64_t site = (uint64_t)enx_sys_site;

	add(draft, site, ENX_PIN_OBJECT);
	add(draft, site, SYS_rt_sigprocmask);
	add(draft, site, SYS_getpid);
	add(draft, site, SYS_newfstatat);
	add(draft, site, SYS_exit_group);
}

static bool has_every_call(const struct enx_calls *calls)
{
	for (int i = 0; i < ENX_MAP_CALLS / 64; i++)
		if (~calls->bits[i])
			return false;
	return true;
}

static uint32_t flags_of(const struct enx_tables *tables)
{
	const struct enx_reach *reach = tables->link.reach;
	uint32_t flags = tables->status.looks_up ? ENX_POLICY_LOOKS_UP : 0;

	if (!enx_tables.extended)
		return flags;
	if (reach->unbounded & ENX_REACH_ANY_FUNCTION)
		flags |= ENX_POLICY_UNSEEN_LOOKUPS;
	/* The analyser gives every call to an object that it cannot follow. */
	if (reach->unbounded & ENX_REACH_ANY_NUMBER ||
	    has_every_call(&reach->calls))
		flags |= ENX_POLICY_ANY_NUMBER;
	return flags;
}

static size_t draw_up(const struct enx_tables *tables,
		      struct enx_policy *policy)
{
	const struct enx_narrowing *narrowing = &enx_tables.settings.narrowing;
	const struct enx_reach *reach = tables->link.reach;
	/* An older module has no flag for what is unbounded. */
	bool whole = reach->unbounded && !enx_tables.extended;
	struct draft draft = { .tables = tables, .policy = policy };

	draft.all_passed =
		enx_link_passed(&tables->link, &draft.passed) && !whole;
	for (int i = 0; i < ENX_MAP_CALLS / 64; i++) {
		policy->table[i] =
			whole ? UINT64_MAX :
				reach->calls.bits[i] | narrowing->added.bits[i];
		policy->removed[i] = narrowing->removed.bits[i];
	}
	policy->error = narrowing->error;
	policy->flags = flags_of(tables);
	add_library(&draft);
	for (uint32_t i = 0; i < tables->space.count; i++) {
		const struct enx_object *object = &tables->objects[i];

		if (enx_reach_part(tables, object) >= 0)
			add_object(&draft, object);
		else if (object->size && !(object->flags & ENX_OBJECT_SELF))
			add_mapless(&draft, object);
	}
	return POLICY_SIZE(draft.count);
}

static long hand_over(const struct enx_tables *tables, struct enx_flow *flow)
{
	struct enx_policy *policy = (struct enx_policy *)(flow + 1);
	bool ordered = tables->status.flow;
	long result = -EFAULT;

	for (int i = 0; i < MAX_TRIES && result == -EFAULT; i++) {
		for (size_t at = 0; ordered && at < sizeof(*flow);
		     at += ENX_PAGE)
			__atomic_fetch_or((char *)flow + at, 0,
					  __ATOMIC_RELAXED);
		result = enx_request(ENX_OP_POLICY, policy,
				     draw_up(tables, policy),
				     ordered ? flow : NULL);
	}
	return result;
}

bool enx_policy_hand_over(struct enx_tables *tables)
{
	const size_t size = sizeof(struct enx_flow) + POLICY_SIZE(ENX_MAX_PINS);
	struct enx_flow *flow;
	bool taken;

	if (!enx_tables.uses_policy)
		return true;
	flow = enx_sys_allocate(size);
	if (!flow)
		return false;
	taken = enx_flow_draw_up(tables, flow) && !hand_over(tables, flow);
	enx_sys(SYS_munmap, flow, size);
	return taken;
}
