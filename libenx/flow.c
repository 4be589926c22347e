// SPDX-License-Identifier: MIT
#include "flow.h"

#include <enx/store.h>

#include "learn.h"
#include "order.h"
#include "reach.h"
#include "store.h"
#include "tables.h"

/* As a store keeps it: `learning` holds a checksum there. */
static uint64_t checksum(const struct enx_flow *flow, struct enx_digest key)
{
	return XXH3_64bits(flow->next, sizeof(flow->next)) ^ key.low;
}

/* All that has been reached decides it, so a process's later ones are kept too.
 */
static struct enx_digest identify(const struct enx_tables *tables)
{
	const struct enx_link *link = &tables->link;
	struct enx_digest chain[2] = { enx_digest_content(
		link->reach->bits,
		link->reach->word_count * sizeof(uint64_t)) };

	for (uint32_t i = 0; i < link->linked; i++) {
		chain[1] = (struct enx_digest){
			link->parts[i].map.header->checksum,
			i < tables->first_late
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

static bool analyse(const struct enx_tables *tables, struct enx_flow *flow)
{
	size_t size = enx_order_room(&tables->link);
	struct enx_digest key = identify(tables);
	char name[ENX_STORE_NAME_SIZE];
	void *room;

	enx_store_name(name, key, ".flow");
	if ((enx_store_reads_system() &&
	     restore(enx_store_system, name, key, flow)) ||
	    restore(enx_tables.settings.store, name, key, flow))
		return true;
	room = enx_sys_map(size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
	if (!room)
		return false;
	enx_order_solve(&tables->link, tables->first_late, room, flow);
	enx_sys(SYS_munmap, room, size);
	flow->learning = checksum(flow, key);
	enx_store_write(name, flow, sizeof(*flow));
	return true;
}

static bool recall(const struct enx_tables *tables, struct enx_flow *flow)
{
	const struct enx_object *program = enx_reach_program(tables);
	bool found = false;

	if (!enx_tables.profile || !program || tables->status.stale)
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
static void complete(const struct enx_tables *tables, struct enx_flow *flow)
{
	const struct enx_calls *added = &enx_tables.settings.narrowing.added;

	for (uint32_t word = 0; word < ENX_FLOW_CALLS / 64; word++)
		flow->next[ENX_FLOW_FREE][word] |=
			added->bits[word] &
			~tables->link.reach->calls.bits[word];
	enx_flow_add(flow, ENX_FLOW_FREE, SYS_futex);
}

static enum enx_flow_source choose(const struct enx_tables *tables,
				   struct enx_flow *flow)
{
	const struct enx_object *program = enx_reach_program(tables);

	if (!(enx_tables.settings.checks & ENX_CHECK_FLOW))
		return ENX_FLOW_NONE;
	if (enx_tables.learning) {
		flow->learning = program ? enx_learn_flow(program) : 0;
		return flow->learning ? ENX_FLOW_LEARNED : ENX_FLOW_NONE;
	}
	if (recall(tables, flow))
		return ENX_FLOW_LEARNED;
	/* Code that no map describes can call functions in any order. */
	return enx_tables.settings.jit || tables->status.mapless ||
			       tables->link.reach->unbounded ?
		       ENX_FLOW_NONE :
		       ENX_FLOW_ANALYSED;
}

bool enx_flow_draw_up(struct enx_tables *tables, struct enx_flow *flow)
{
	tables->status.flow = choose(tables, flow);
	if (tables->status.flow == ENX_FLOW_ANALYSED) {
		if (!analyse(tables, flow))
			return false;
		flow->learning = 0;
	}
	if (tables->status.flow)
		complete(tables, flow);
	return true;
}
