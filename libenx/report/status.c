// SPDX-License-Identifier: MIT
#include "status.h"

#include "libenx/backend/backend.h"
#include "libenx/base/hints.h"
#include "libenx/config/profile.h"
#include "libenx/config/settings.h"
#include "libenx/objects/list.h"
#include "libenx/objects/reach.h"

static struct enx_status live ENX_TABLE;

extern ENX_EXPORT struct enx_status enx_status __attribute__((alias("live")));

void enx_status_start(void)
{
	const struct enx_settings *settings = enx_settings();

	live.size = sizeof(live);
	live.enrolled = enx_backend_can()->enrolled;
	live.backend = enx_backend_can()->kind;
	live.denied = enx_backend_can()->denied;
	live.offered = enx_backend_can()->offered;
	live.checks = settings->checks;
	live.audit = settings->audit;
	live.picks = enx_narrowing_digest(&settings->picks);
	live.narrowing = enx_narrowing_digest(&settings->narrowing);
	live.jit = settings->jit;
	live.switches = settings->switches;
	live.per_program = settings->per_program;
	live.program = settings->program;
	live.align_ids = settings->align_ids;
	live.types = settings->types;
	live.hints = &enx_hints;
	live.require_kernel = settings->require_kernel;
	live.require_user = settings->require_user;
	live.require_full = settings->require_full;
	live.counts_relaxations = true;
	live.children = settings->children;
	live.allowed_count = settings->allowed_count;
	live.allowed = settings->allowed;
	live.profile = enx_profile() ? enx_profile()->digest : 0;
	__atomic_store_n(&live.active, 1, __ATOMIC_RELEASE);
}

void enx_status_update(struct enx_draft draft, enum enx_flow_source flow)
{
	const struct enx_object_counts *counts = enx_objects_count(draft);
	struct enx_status *status = enx_draft_of(draft, live);

	status->objects = counts->total;
	status->mapless = counts->mapless;
	status->stale = counts->stale;
	status->unbounded = enx_reach_misses_lookups(draft);
	status->looks_up = enx_reach_of(draft)->looks_up;
	status->flow = flow;
}

void enx_status_note_table(struct enx_draft draft, uint32_t size)
{
	enx_draft_of(draft, live)->syscalls = size;
}
