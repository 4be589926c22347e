// SPDX-License-Identifier: MIT
/*
 * Each event has a summary of the ways from it to its function's return: the
 * calls that can come first, those that can come last, and whether there can be
 * none. A function's is that of its first event, whoever calls it.
 *
 * A part's nodes are its events and then its imports. Sets count the table's
 * calls from 0, so that most take a word or two.
 */
#include "call-order.h"

#include <asm/unistd.h>

#define MAX_WORDS (ENX_FLOW_CALLS / 64)

/* The nodes that are in no part. */
enum {
	NOWHERE,
	POINTER, /* any function that a pointer can lead to */
	FIRST_NODE
};

/* A summary's first word. The two sets follow. */
#define SILENT 0x1 /* it can return without a call */
#define RETURNS 0x2

struct node {
	uint32_t part, index;
};

struct solver {
	const struct enx_link *link;
	uint32_t first_late;
	uint32_t words, state_count;
	uint16_t number[ENX_FLOW_CALLS]; /* of each state; the last is a
					    handler's */
	uint16_t state[ENX_FLOW_CALLS]; /* of each number, plus 1; or 0 */
	uint64_t every_state[MAX_WORDS], passed[MAX_WORDS];
	uint64_t next[ENX_FLOW_CALLS][MAX_WORDS];
	uint32_t *first; /* node of each part */
	uint64_t *summaries;
	uint8_t *seen;
	/* The nodes that can be reached, each after those that it leads to. */
	struct node *order, *stack;
	uint32_t order_count, stack_count, stack_room;
	bool changed;
};

/* In a node on the stack: all that it leads to has been seen to. */
#define DONE 0x80000000U

static const struct enx_map *map_of(const struct solver *solver, uint32_t part)
{
	return &solver->link->parts[part].map;
}

static uint32_t event_count(const struct enx_map *map)
{
	return enx_map_count(map, ENX_TABLE_EVENTS);
}

static uint32_t node_count(const struct enx_map *map)
{
	return event_count(map) + enx_map_count(map, ENX_TABLE_IMPORTS);
}

static uint32_t count_states(const struct enx_link *link)
{
	uint32_t count = 1;

	for (uint32_t number = 0; number < ENX_FLOW_FREE; number++)
		count += enx_calls_hold(&link->reach->calls, number);
	return count;
}

static size_t count_nodes(const struct enx_link *link)
{
	size_t count = FIRST_NODE;

	for (uint32_t i = 0; i < link->linked; i++)
		count += node_count(&link->parts[i].map);
	return count;
}

size_t enx_order_room(const struct enx_link *link)
{
	size_t words = (count_states(link) + 63) / 64;

	return sizeof(struct solver) + link->linked * sizeof(uint64_t) +
	       count_nodes(link) * ((1 + 2 * words) * sizeof(uint64_t) +
				    5 * sizeof(struct node) + 1);
}

static uint64_t *summary_at(const struct solver *solver, uint32_t id)
{
	return solver->summaries + (size_t)id * (1 + 2 * solver->words);
}

static uint64_t *summary_of(const struct solver *solver, uint32_t part,
			    uint32_t index)
{
	return summary_at(solver, index < node_count(map_of(solver, part)) ?
					  solver->first[part] + index :
					  NOWHERE);
}

static uint64_t *last_of(const struct solver *solver, const uint64_t *summary)
{
	return (uint64_t *)summary + 1 + solver->words;
}

static void join(struct solver *solver, uint64_t *to, const uint64_t *from,
		 uint32_t words)
{
	for (uint32_t i = 0; i < words; i++) {
		solver->changed |= !!(from[i] & ~to[i]);
		to[i] |= from[i];
	}
}

static void join_whole(struct solver *solver, uint64_t *to,
		       const uint64_t *from)
{
	join(solver, to, from, 1 + 2 * solver->words);
}

static uint32_t start_of(const struct enx_map *map, uint32_t function)
{
	const uint32_t *starts = enx_map_table(map, ENX_TABLE_STARTS);

	return function < enx_map_count(map, ENX_TABLE_STARTS) &&
			       starts[function] < event_count(map) ?
		       starts[function] :
		       ENX_MAP_NONE;
}

typedef void visitor(struct solver *solver, uint64_t *to, uint32_t part,
		     uint32_t index);

static void for_each_target(struct solver *solver, uint64_t *to, visitor *visit)
{
	for (uint32_t part = 0; part < solver->link->linked; part++) {
		const struct enx_map *map = map_of(solver, part);
		const uint64_t *taken = enx_link_taken(solver->link, part);

		for (uint32_t i = 0; i < enx_map_count(map, ENX_TABLE_STARTS);
		     i++)
			if (enx_link_has_function(solver->link, part, i) &&
			    taken[i / 64] >> i % 64 & 1)
				visit(solver, to, part, start_of(map, i));
	}
}

/* False if the import has none, or one that is not known. */
static bool for_each_definition(struct solver *solver, struct node import,
				uint64_t *to, visitor *visit)
{
	const struct enx_map *user = map_of(solver, import.part);
	const uint32_t *names = enx_map_table(user, ENX_TABLE_IMPORTS);
	bool found = false, known = true;

	for (uint32_t part = 0; part < solver->link->linked; part++) {
		const struct enx_export *export;
		uint32_t probe = 0;

		while ((export = enx_map_next_export(
				map_of(solver, part),
				names[import.index - event_count(user)],
				&probe))) {
			found = true;
			known &= export->function != ENX_MAP_ANY;
			visit(solver, to, part,
			      start_of(map_of(solver, part), export->function));
		}
	}
	return found && known;
}

static struct enx_event event_of(const struct solver *solver, struct node node)
{
	const struct enx_event *events =
		enx_map_table(map_of(solver, node.part), ENX_TABLE_EVENTS);

	return events[node.index];
}

static void push(struct solver *solver, uint64_t *unused, uint32_t part,
		 uint32_t index)
{
	(void)unused;
	if (index < node_count(map_of(solver, part)) &&
	    !solver->seen[solver->first[part] + index] &&
	    solver->stack_count < solver->stack_room)
		solver->stack[solver->stack_count++] =
			(struct node){ part, index };
}

static void push_successors(struct solver *solver, struct node node)
{
	uint32_t events = event_count(map_of(solver, node.part));
	struct enx_event event;

	if (node.index >= events) {
		for_each_definition(solver, node, NULL, push);
		return;
	}
	event = event_of(solver, node);
	if (event.falls && node.index + 1 < events)
		push(solver, NULL, node.part, node.index + 1);
	if (event.kind == ENX_EVENT_CALL && event.value < events)
		push(solver, NULL, node.part, event.value);
	else if (event.kind == ENX_EVENT_IMPORT)
		push(solver, NULL, node.part, events + event.value);
}

static void put_in_order(struct solver *solver, uint64_t *unused, uint32_t part,
			 uint32_t index)
{
	push(solver, unused, part, index);
	while (solver->stack_count) {
		struct node *top = &solver->stack[solver->stack_count - 1],
			    node = *top;

		if (node.index & DONE) {
			solver->order[solver->order_count++] =
				(struct node){ node.part, node.index & ~DONE };
			solver->stack_count--;
		} else if (solver->seen[solver->first[node.part] +
					node.index]) {
			solver->stack_count--;
		} else {
			solver->seen[solver->first[node.part] + node.index] =
				true;
			top->index |= DONE;
			push_successors(solver, node);
		}
	}
}

static void add_state(const struct solver *solver, uint64_t *set,
		      uint32_t number)
{
	uint32_t state = number < ENX_FLOW_CALLS ? solver->state[number] : 0;

	if (state--)
		set[state / 64] |= 1ULL << state % 64;
}

/*
 * A number with no state is a free call, or one that no table holds. After one
 * that is not pinned the module takes any call, so it needs no steps either.
 */
static void summarise_call(const struct solver *solver,
			   const struct enx_map *map, uint32_t first,
			   uint64_t *summary)
{
	const struct enx_pin *pins = enx_map_table(map, ENX_TABLE_PINS);
	uint32_t count = enx_map_count(map, ENX_TABLE_PINS);

	summary[0] = RETURNS | (first < count ? 0 : SILENT);
	for (uint32_t i = first;
	     i < count && pins[i].offset == pins[first].offset; i++) {
		if (pins[i].number >= ENX_FLOW_CALLS ||
		    !solver->state[pins[i].number])
			summary[0] |= SILENT;
		for (uint32_t word = 0;
		     pins[i].number == ENX_PIN_PASSED && word < solver->words;
		     word++)
			summary[1 + word] |= solver->passed[word];
		add_state(solver, summary + 1, pins[i].number);
	}
	for (uint32_t word = 0; word < solver->words; word++)
		summary[1 + solver->words + word] = summary[1 + word];
}

/* What the event itself does. `spare` has room for a summary. */
static const uint64_t *callee_of(const struct solver *solver, struct node node,
				 struct enx_event event, uint64_t *spare)
{
	const struct enx_map *map = map_of(solver, node.part);

	if (event.kind == ENX_EVENT_CALL)
		return summary_of(solver, node.part,
				  event.value < event_count(map) ?
					  event.value :
					  ENX_MAP_NONE);
	if (event.kind == ENX_EVENT_IMPORT)
		return summary_of(solver, node.part,
				  event_count(map) + event.value);
	if (event.kind == ENX_EVENT_INDIRECT)
		return summary_at(solver, POINTER);
	__builtin_memset(spare, 0, (1 + 2 * MAX_WORDS) * sizeof(*spare));
	if (event.kind == ENX_EVENT_SYSCALL)
		summarise_call(solver, map, event.value, spare);
	if (event.kind == ENX_EVENT_RETURN)
		spare[0] = RETURNS | SILENT;
	if (event.kind == ENX_EVENT_RESUME) {
		spare[0] = RETURNS;
		for (uint32_t i = 0; i < solver->words; i++)
			last_of(solver, spare)[i] = solver->every_state[i];
	}
	return spare;
}

static const uint64_t *successor_of(const struct solver *solver,
				    struct node node, struct enx_event event)
{
	return summary_of(solver, node.part,
			  event.falls ? node.index + 1 : ENX_MAP_NONE);
}

static void join_sequence(struct solver *solver, uint64_t *to,
			  const uint64_t *first, const uint64_t *second)
{
	uint64_t flags = first[0] & second[0];
	uint32_t words = solver->words;

	join(solver, to, &flags, 1);
	join(solver, to + 1, first + 1, words);
	if (first[0] & SILENT)
		join(solver, to + 1, second + 1, words);
	if (first[0] & RETURNS)
		join(solver, last_of(solver, to), last_of(solver, second),
		     words);
	if (second[0] & SILENT)
		join(solver, last_of(solver, to), last_of(solver, first),
		     words);
}

static void join_node(struct solver *solver, uint64_t *to, uint32_t part,
		      uint32_t index)
{
	join_whole(solver, to, summary_of(solver, part, index));
}

/* Binding a late object's import can allocate, and so make calls of its own. */
static bool binds_lazily(const struct solver *solver, uint32_t part)
{
	return part >= solver->first_late &&
	       map_of(solver, part)->header->flags & ENX_MAP_LAZY;
}

static void update(struct solver *solver, struct node node)
{
	uint64_t *summary = summary_of(solver, node.part, node.index),
		 spare[1 + 2 * MAX_WORDS];
	const uint64_t *callee, *successor;
	struct enx_event event;

	if (node.index >= event_count(map_of(solver, node.part))) {
		if (!for_each_definition(solver, node, summary, join_node) ||
		    binds_lazily(solver, node.part))
			join_whole(solver, summary,
				   summary_at(solver, POINTER));
		return;
	}
	event = event_of(solver, node);
	callee = callee_of(solver, node, event, spare);
	successor = successor_of(solver, node, event);
	if (event.leaves || event.kind == ENX_EVENT_RETURN) {
		join_whole(solver, summary, callee);
		join_whole(solver, summary, successor);
	} else {
		join_sequence(solver, summary, callee, successor);
	}
}

static void add_steps(struct solver *solver, const uint64_t *from,
		      const uint64_t *to)
{
	uint64_t any = 0;

	for (uint32_t word = 0; word < solver->words; word++)
		any |= to[word];
	for (uint32_t word = 0; any && word < solver->words; word++)
		for (uint64_t left = from[word]; left; left &= left - 1)
			join(solver,
			     solver->next[word * 64 + __builtin_ctzll(left)],
			     to, solver->words);
}

static void add_all_steps(struct solver *solver)
{
	const uint64_t *pointer = summary_at(solver, POINTER);
	uint64_t spare[1 + 2 * MAX_WORDS];

	for (const struct node *node = solver->order;
	     node < solver->order + solver->order_count; node++) {
		struct enx_event event;

		if (node->index >= event_count(map_of(solver, node->part))) {
			if (binds_lazily(solver, node->part))
				add_steps(solver, last_of(solver, pointer),
					  summary_of(solver, node->part,
						     node->index) +
						  1);
			continue;
		}
		event = event_of(solver, *node);
		if (!event.leaves)
			add_steps(solver,
				  last_of(solver, callee_of(solver, *node,
							    event, spare)),
				  successor_of(solver, *node, event) + 1);
	}
	/* The loader runs constructors and then the program. */
	add_steps(solver, last_of(solver, pointer), pointer + 1);
	join(solver, solver->next[solver->state_count - 1], pointer + 1,
	     solver->words);
	for (uint32_t part = 0; part < solver->link->linked; part++)
		if (map_of(solver, part)->header->flags &
		    ENX_MAP_MAKES_CONTEXTS)
			add_steps(solver, solver->every_state, pointer + 1);
}

/* Lazy binding can run a resolver between any two calls. */
static void free_resolvers(const struct solver *solver, struct enx_flow *flow)
{
	for (uint32_t part = 0; part < solver->link->linked; part++) {
		const struct enx_map *map = map_of(solver, part);

		for (uint32_t i = 0;
		     i < enx_map_count(map, ENX_TABLE_FUNCTIONS); i++) {
			const struct enx_function *function =
				enx_map_function(map, i);
			const uint64_t *summary =
				summary_of(solver, part, start_of(map, i));

			for (uint32_t state = 0;
			     function &&
			     function->flags & ENX_FUNCTION_RESOLVER &&
			     state + 1 < solver->state_count;
			     state++) {
				for (uint32_t other = 0;
				     summary[1 + state / 64] >> state % 64 &
					     1 &&
				     other < solver->state_count;
				     other++)
					enx_flow_add(flow,
						     solver->number[other],
						     solver->number[state]);
				for (uint32_t other = 0;
				     last_of(solver, summary)[state / 64] >>
						     state % 64 &
					     1 &&
				     other + 1 < solver->state_count;
				     other++)
					enx_flow_add(flow,
						     solver->number[state],
						     solver->number[other]);
			}
		}
	}
}

static void number_states(struct solver *solver, struct enx_flow *flow)
{
	struct enx_calls passed;

	enx_link_passed(solver->link, &passed);
	/* Any lock may wait, and so may the binding of any import. */
	enx_flow_add(flow, ENX_FLOW_FREE, __NR_futex);
	for (uint32_t number = 0; number < ENX_FLOW_FREE; number++) {
		if (!enx_calls_hold(&solver->link->reach->calls, number) ||
		    enx_flow_has(flow, ENX_FLOW_FREE, number) ||
		    number == __NR_rt_sigreturn ||
		    number == __NR_restart_syscall)
			continue;
		solver->number[solver->state_count++] = number;
		solver->state[number] = solver->state_count;
		if (number != __NR_exit && number != __NR_exit_group)
			add_state(solver, solver->every_state, number);
		if (enx_calls_hold(&passed, number))
			add_state(solver, solver->passed, number);
	}
	solver->number[solver->state_count++] = ENX_FLOW_HANDLER;
	solver->state[ENX_FLOW_HANDLER] = solver->state_count;
	add_state(solver, solver->every_state, ENX_FLOW_HANDLER);
	solver->words = (solver->state_count + 63) / 64;
}

static void share_out(struct solver *solver)
{
	size_t nodes = count_nodes(solver->link);
	uint32_t id = FIRST_NODE;

	solver->first = (uint32_t *)(solver + 1);
	solver->summaries = (uint64_t *)(solver + 1) + solver->link->linked;
	solver->order = (struct node *)summary_at(solver, nodes);
	solver->stack = solver->order + nodes;
	solver->stack_room = 4 * nodes;
	solver->seen = (uint8_t *)(solver->stack + solver->stack_room);
	for (uint32_t part = 0; part < solver->link->linked; part++) {
		solver->first[part] = id;
		id += node_count(map_of(solver, part));
	}
}

void enx_order_solve(const struct enx_link *link, uint32_t first_late,
		     void *room, struct enx_flow *flow)
{
	struct solver *solver = room;

	solver->link = link;
	solver->first_late = first_late;
	number_states(solver, flow);
	share_out(solver);
	for_each_target(solver, NULL, put_in_order);
	summary_at(solver, POINTER)[0] = RETURNS | SILENT;
	do {
		solver->changed = false;
		for (uint32_t i = 0; i < solver->order_count; i++)
			update(solver, solver->order[i]);
		for_each_target(solver, summary_at(solver, POINTER), join_node);
	} while (solver->changed);
	add_all_steps(solver);
	for (uint32_t from = 0; from < solver->state_count; from++)
		for (uint32_t to = 0; to + 1 < solver->state_count; to++)
			if (solver->next[from][to / 64] >> to % 64 & 1)
				enx_flow_add(flow, solver->number[from],
					     solver->number[to]);
	free_resolvers(solver, flow);
}
