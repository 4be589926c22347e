// SPDX-License-Identifier: MIT
#include "update.h"

#include "libenx/backend/backend.h"
#include "libenx/base/hints.h"
#include "libenx/base/message.h"
#include "libenx/base/process.h"
#include "libenx/glibc/load-events.h"
#include "libenx/objects/analyser.h"
#include "libenx/objects/list.h"
#include "libenx/objects/program-memory.h"
#include "libenx/objects/reach.h"
#include "libenx/report/status.h"
#include "policy.h"

/* Between dlsym's wrapper and the update that it causes. */
static __thread struct {
	uint32_t name; /* that is to be looked for, or 0 */
	bool failed;
} lookup;

/* The same for mlockall. Only in an update may the library open a file. */
static __thread struct {
	int flags; /* or 0 */
	bool done;
} locking;

/*
 * And for a seal. Every other way to an update clears this first, so that a
 * stray write here seals nothing.
 */
static __thread struct {
	struct enx_sealing change;
	int error;
} sealing;

/* All or nothing: on failure the tables stay, and the next update tries again.
 */
static bool catch_up(void)
{
	enum enx_flow_source flow;
	struct enx_draft draft;

	if (!enx_draft_begin(&draft))
		return false;
	enx_objects_catch_up(draft);
	sealing.error = enx_sealed_data_catch_up(draft, sealing.change);
	if (!enx_reach_catch_up(draft, lookup.name) ||
	    !enx_policy_hand_over(draft, (struct enx_rules){ 0 }, &flow)) {
		enx_draft_discard(draft);
		return false;
	}
	enx_status_update(draft, flow);
	enx_reach_end_update(draft);
	return enx_draft_publish(draft);
}

static bool is_due(void)
{
	return !enx_objects_in_step() || sealing.change.size ||
	       enx_reach_lacks(lookup.name);
}

bool enx_update_commit(bool incomplete)
{
	const struct enx_object_counts *counts = enx_objects_count(ENX_LIVE);

	return enx_backend()->commit(
		(struct enx_commit){ counts->total, counts->mapless,
				     incomplete || counts->unlisted });
}

/*
 * It takes nothing from writable memory but the name that dlsym was given,
 * mlockall's flags and the range to seal.
 */
void enx_update_run(bool opened)
{
	bool done = opened && (!is_due() || catch_up());
	bool incomplete = !done && enx_objects_lack_one();

	if (opened && locking.flags)
		locking.done =
			enx_program_memory_lock(locking.flags & MCL_ONFAULT);
	/* Outside an update the library may write nothing. */
	if (!done && opened)
		enx_message("cannot update the tables of",
			    enx_process()->program, "there is no memory");
	/* Until it has taken this, the back end shows the code as unlisted. */
	done &= opened && enx_update_commit(incomplete);
	lookup.failed = !done;
	enx_hints_set_unlisted(incomplete);
}

void enx_update_on_load(uint64_t init)
{
	const struct enx_object *object =
		init ? enx_space_find(enx_objects_space(), init) : NULL;
	uint64_t mask;

	if (object && !(object->flags & ENX_OBJECT_LATE))
		return;
	if (init)
		sealing.change.size = 0;
	if (enx_is_sandboxed()) {
		if (enx_objects_lack_one())
			enx_hints_set_unlisted(true);
		return;
	}
	/* Even code that is back in its old place has been seen to be mapped.
	 */
	if (is_due() || locking.flags ||
	    (init && enx_backend_can()->sees_loads)) {
		mask = enx_sys_block(UINT64_MAX);
		enx_analyser_note_mask(mask);
		enx_backend()->update();
		enx_sys_block(mask);
	}
}

void enx_update_poll(void)
{
	sealing.change.size = 0;
	enx_load_events_poll();
}

int enx_update_for_sealing(struct enx_sealing change)
{
	if (!change.size)
		return 0;
	if (enx_is_sandboxed())
		return EPERM;
	sealing.change = change;
	lookup.failed = true;
	enx_load_events_poll();
	sealing.change.size = 0;
	return lookup.failed ? ENOMEM : sealing.error;
}

bool enx_update_for_lookup(uint32_t name)
{
	lookup.name = name;
	lookup.failed = false;
	enx_update_poll();
	lookup.name = 0;
	return !lookup.failed || !enx_reach_lacks(name);
}

bool enx_update_for_locking(int flags)
{
	locking.flags = flags;
	locking.done = false;
	enx_update_poll();
	locking.flags = 0;
	return locking.done;
}
