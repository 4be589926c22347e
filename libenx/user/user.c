// SPDX-License-Identifier: MIT
#include "user.h"

#include <enx/exemptions.h>
#include <enx/syscall-numbers.h>

#include "call.h"
#include "libenx/intercept/entries.h"
#include "libenx/intercept/filter.h"
#include "libenx/backend/own-report.h"
#include "libenx/base/message.h"
#include "libenx/base/process.h"
#include "libenx/config/profile.h"
#include "libenx/config/settings.h"
#include "libenx/objects/reach.h"
#include "libenx/report/status.h"
#include "memory.h"
#include "libenx/intercept/page.h"
#include "libenx/intercept/patches.h"
#include "signals.h"

#define ALL_LAYERS                                                   \
	(ENX_LAYER_PATCHES | ENX_LAYER_DISPATCH | ENX_LAYER_FILTER | \
	 ENX_LAYER_SEALS)

static struct enx_client library ENX_FIXED;
static struct enx_abilities *can ENX_FIXED;

/* Refuses to start if the operator has asked for this back end. */
static bool lack(const char *why)
{
	const struct enx_settings *settings = enx_settings();

	if (settings->require_user || settings->backend == ENX_BACKEND_USER)
		enx_message_fatal(settings->require_user ?
					  "ENX_REQUIRE=user stops" :
					  "ENX_BACKEND=user stops",
				  enx_process()->program, why);
	return false;
}

/* Without one, the instruction does nothing. */
static bool has_shadow_stack(void)
{
	uint64_t pointer = 0;

	__asm__ volatile("rdsspq %0" : "+r"(pointer));
	return pointer;
}

static bool mseal(uint64_t start, uint64_t end)
{
	return !enx_sys(__NR_mseal, start, end - start);
}

static bool enrol(const struct enx_client *client,
		  struct enx_abilities *abilities)
{
	if (has_shadow_stack())
		return lack("it has a shadow stack");
	if (!enx_user_route_open())
		return lack(
			"the kernel is older than Linux 5.13, or denies mremap");
	enx_user.libc = client->libc;
	enx_user.loader = client->loader;
	enx_user.wrappers = client->wrappers;
	if (enx_user_can_dispatch())
		enx_user.layers |= ENX_LAYER_DISPATCH;
	else if (enx_settings()->require_user)
		lack("the kernel or a sandbox denies Syscall User Dispatch");
	/* A filter that is older than mseal may kill for it. */
	if (!enx_user_filter_inherited() &&
	    mseal(enx_user_route_range().start, enx_user_route_range().end))
		enx_user.layers |= ENX_LAYER_SEALS;
	library = *client;
	can = abilities;
	enx_own_report_start();
	enx_user_calls_start(client);
	*abilities = (struct enx_abilities){
		/* Otherwise a site may be missed, so the wrappers check too. */
		.sees_guarded = enx_user.layers & ENX_LAYER_DISPATCH &&
				enx_settings()->checks & ENX_CHECK_NONCE,
		.takes_policy = true,
		.sees_loads = true,
		.sees_rerouting = enx_user.layers & ENX_LAYER_DISPATCH,
		.takes_gaps = true,
		.reports_by_check = true,
		.kind = ENX_BACKEND_USER,
		.offered = ENX_CHECKS_DEFAULT,
		.relaxed = ENX_RELAXED(NO_MODULE),
		.update_site = (uint64_t)enx_user_update_site,
	};
	return true;
}

/* Leaves out the wrappers' entry points, if the program may patch them. */
static bool mseal_library(uint64_t start, uint64_t end)
{
	struct enx_range open = enx_user.wrappers;

	if (!enx_is_exempt(enx_exemption_of_wrappers()) &&
	    !(enx_settings()->audit & ENX_CHECK_ORIGIN))
		return mseal(start, end);
	return mseal(start, open.start) && mseal(open.end, end);
}

/* The gate knows what is sealed, and refuses to change it. This is a second
 * lock. */
static bool seal(const void *memory, size_t size)
{
	uint64_t start = (uint64_t)memory, end = start + size, tables,
		 tables_end;

	if (!(enx_user.layers & ENX_LAYER_SEALS))
		return true;
	enx_read_only_tables(&tables, &tables_end);
	if (start <= tables && tables < end)
		return mseal_library(start, tables) && mseal(tables_end, end);
	return mseal(start, end);
}

static uint32_t take_policy(struct enx_user_policy *kept,
			    const struct enx_policy *policy,
			    struct enx_draft draft)
{
	bool enforced = enx_settings()->checks & ENX_CHECK_ALLOWLIST;
	uint32_t size = 0;

	*kept = (struct enx_user_policy){ .error = policy->error,
					  .flags = policy->flags };
	kept->all_passed =
		enx_link_passed(&enx_reach_of(draft)->link, &kept->passed);
	for (int i = 0; i < ENX_MAP_CALLS / 64; i++) {
		kept->removed.bits[i] = policy->removed[i];
		kept->table.bits[i] =
			enforced ? policy->table[i] & ~policy->removed[i] :
				   UINT64_MAX;
	}
	for (uint32_t number = 0; number <= ENX_LAST_KNOWN_CALL; number++) {
		if (!enx_calls_hold(&kept->table, number))
			continue;
		size += enforced;
		if (!enx_user_must_see(number) &&
		    (!enx_route.has_secret ||
		     enx_calls_hold(&enx_user.unfiltered, number)))
			enx_calls_add(&kept->plain, number);
	}
	return size;
}

/* In audit mode nothing may be refused, and a filter can do nothing else. */
static bool wants_filter(void)
{
	const struct enx_settings *settings = enx_settings();

	return settings->checks & ~settings->audit & ENX_CHECK_NONCE;
}

static void turn_on(bool patched)
{
	if (patched)
		enx_user.layers |= ENX_LAYER_PATCHES;
	if (enx_user.layers & ENX_LAYER_DISPATCH &&
	    !(enx_user_signals_start() && enx_user_set_dispatch(true)))
		enx_message_fatal(
			"cannot protect", enx_process()->program,
			"Syscall User Dispatch is offered, but does not work");
	if (wants_filter() && enx_user_filter_install(&enx_user_policy.plain))
		enx_user.layers |= ENX_LAYER_FILTER;
	can->denied = ALL_LAYERS & ~enx_user.layers &
		      ~(wants_filter() ? 0 : ENX_LAYER_FILTER);
}

static bool set_policy(const struct enx_rules *rules)
{
	bool patched;

	enx_status_note_table(
		rules->draft,
		take_policy(enx_draft_of(rules->draft, enx_user_policy),
			    rules->policy, rules->draft));
	patched = enx_user_patch(rules->draft);
	if (!enx_is_started())
		turn_on(patched);
	return true;
}

static bool authorise(struct enx_authorisation *plan)
{
	(void)plan;
	return false;
}

static bool report(const struct enx_violation *violation)
{
	enx_own_report_walk(violation, library.describe);
	return false;
}

static bool commit(struct enx_commit state)
{
	if (!state.incomplete)
		enx_user_forget_loads();
	__asm__ volatile("pxor %xmm15, %xmm15");
	return true;
}

void enx_user_hook(struct enx_space *space)
{
	if (can)
		space->user_gate =
			(struct enx_range){ (uint64_t)enx_user_gate_start,
					    (uint64_t)enx_user_gate_end };
}

const struct enx_backend enx_backend_user = {
	.enrol = enrol,
	.seal = seal,
	.set_policy = set_policy,
	.authorise = authorise,
	.report = report,
	.update = enx_user_update,
	.commit = commit,
};
