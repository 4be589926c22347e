// SPDX-License-Identifier: MIT
#include "flow.h"

#include <enx/store.h>

#include "core/link/call-order.h"
#include "libenx/base/sys.h"
#include "libenx/config/learning.h"
#include "libenx/config/profile.h"
#include "libenx/config/settings.h"
#include "libenx/objects/list.h"
#include "libenx/objects/reach.h"
#include "libenx/objects/store.h"

/* As a store keeps it: `learning` holds a checksum there. */
static uint64_t checksum(const struct enx_flow *flow, struct enx_digest key)
{
	return XXH3_64bits(flow->next, sizeof(flow->next)) ^ key.low;
}

/* The name under which a store keeps the graph of this link. */
static struct enx_digest identify(const struct enx_process_link *process)
{
	const struct enx_link *link = &process->link;
	struct enx_digest chain[2] = { enx_digest_content(
		link->reach->bits,
		link->reach->word_count * sizeof(uint64_t)) };

	for (uint32_t i = 0; i < link->linked; i++) {
		chain[1] = (struct enx_digest){
			link->parts[i].map.header->checksum,
			i < process->first_late
		};
		chain[0] = enx_digest_content(chain, sizeof(chain));
	}
	return chain[0];
}

static bool restore(const char *store, const char *name, struct enx_digest key,
		    struct enx_flow *flow)
{
	if (enx_store_read(store, name, flow, sizeof(*flow)) &&
	    flow->learning == checksum(flow, key))
		return true;
	__builtin_memset(flow, 0, sizeof(*flow));
	return false;
}

static bool analyse(const struct enx_process_link *process,
		    struct enx_flow *flow)
{
	size_t size = enx_order_room(&process->link);
	struct enx_digest key = identify(process);
	char name[ENX_STORE_NAME_SIZE];
	const char *store;
	void *room;

	enx_store_name(name, key, ".flow");
	for (int i = 0; (store = enx_store_to_read(i)); i++)
		if (restore(store, name, key, flow))
			return true;
	room = enx_sys_map(size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
	if (!room)
		return false;
	enx_order_solve(&process->link, process->first_late, room, flow);
	enx_sys(SYS_munmap, room, size);
	flow->learning = checksum(flow, key);
	enx_store_write(name, flow, sizeof(*flow));
	return true;
}

static bool from_profile(struct enx_draft draft, struct enx_flow *flow)
{
	const struct enx_object *program = enx_objects_space()->program;
	bool found = false;

	if (!enx_profile() || !program || enx_objects_count(draft)->stale)
		return false;
	for (uint32_t state = 0; state < ENX_FLOW_CALLS; state++) {
		if (!enx_profile_has(enx_profile_step_key(
			    program->map.header->content.low, state,
			    ENX_FLOW_CALLS)))
			continue;
		found = true;
		for (uint32_t number = 0; number < ENX_FLOW_FREE; number++)
			if (enx_profile_has(enx_profile_step_key(
				    program->map.header->content.low, state,
				    number)))
				enx_flow_add(flow, state, number);
	}
	return found;
}

/* Nothing says where the calls that the operator has added are made. */
static void complete(struct enx_draft draft, struct enx_flow *flow)
{
	const struct enx_calls *added = &enx_settings()->narrowing.added;

	for (uint32_t word = 0; word < ENX_FLOW_CALLS / 64; word++)
		flow->next[ENX_FLOW_FREE][word] |=
			added->bits[word] &
			~enx_reach_of(draft)->link.reach->calls.bits[word];
	enx_flow_add(flow, ENX_FLOW_FREE, SYS_futex);
}

static enum enx_flow_source choose(struct enx_draft draft,
				   struct enx_flow *flow)
{
	const struct enx_object *program = enx_objects_space()->program;

	if (!(enx_settings()->checks & ENX_CHECK_FLOW))
		return ENX_FLOW_NONE;
	if (enx_is_learning()) {
		flow->learning = program ? enx_learn_flow(program) : 0;
		return flow->learning ? ENX_FLOW_LEARNED : ENX_FLOW_NONE;
	}
	if (from_profile(draft, flow))
		return ENX_FLOW_LEARNED;
	/* Code that no map describes can call functions in any order. */
	return enx_settings_switch_stacks() ||
			       enx_objects_count(draft)->mapless ||
			       enx_reach_of(draft)->link.reach->unbounded ?
		       ENX_FLOW_NONE :
		       ENX_FLOW_ANALYSED;
}

bool enx_check_flow_fill(struct enx_draft draft, struct enx_flow *flow,
			 enum enx_flow_source *source)
{
	*source = choose(draft, flow);
	if (*source == ENX_FLOW_ANALYSED) {
		if (!analyse(enx_reach_of(draft), flow))
			return false;
		flow->learning = 0;
	}
	if (*source)
		complete(draft, flow);
	return true;
}
