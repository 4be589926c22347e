// SPDX-License-Identifier: MIT
#include "tails.h"

#include "constants.h"
#include "handlers.h"
#include "tools/enx-disasm/program/ifunc.h"
#include "tools/enx-disasm/program/jump-table.h"

/* A longer list would say little, and could make a map quadratic in size. */
#define MAX_TAILS 1024
/* Sorts after every function's index. */
#define IMPORT (1ULL << 32)

struct edge {
	uint64_t from;
	uint64_t to; /* a function, or IMPORT plus a name */
};

struct graph {
	struct enx_program *program;
	VEC(struct edge) edges;
	enx_addresses scratch;
	bool has_constants;
};

static void set_open(struct graph *graph, uint32_t function)
{
	graph->program->routines.items[function].flags |= ENX_FUNCTION_OPEN;
}

static void set_leaping(struct graph *graph, uint32_t function)
{
	graph->program->routines.items[function].leaps = true;
}

/* `jump` is the instruction, or 0 if there is none. */
static void add_leap(struct graph *graph, uint32_t function, uint64_t jump)
{
	struct enx_program *program = graph->program;

	set_open(graph, function);
	vec_push(&program->leaps,
		 enx_pair(function, jump ? jump - program->image.code_start :
					   ENX_MAP_NONE));
}

/* A jump to where there is no code is one that is never taken. */
static void add_edge(struct graph *graph, uint32_t from, uint64_t address)
{
	uint32_t to = enx_program_function_at(graph->program, address);

	if (to != ENX_MAP_NONE && to != from)
		vec_push(&graph->edges, { from, to });
}

static void add_link(struct graph *graph, uint32_t from,
		     struct enx_target target, uint64_t jump)
{
	if (target.kind == ENX_TARGET_ADDRESS) {
		add_edge(graph, from, target.value);
	} else if (target.kind == ENX_TARGET_IMPORT) {
		vec_push(&graph->edges, { from, IMPORT + target.value });
	} else if (target.kind == ENX_TARGET_IFUNC &&
		   enx_ifunc_candidates(graph->program, target.value,
					&graph->scratch)) {
		vec_for_each(candidate, &graph->scratch)
			add_edge(graph, from, *candidate);
	} else {
		add_leap(graph, from, jump);
		set_leaping(graph, from);
	}
}

static void add_handlers(struct graph *graph, uint32_t from,
			 struct enx_range slots)
{
	enx_program_spend(graph->program, slots.end - slots.start);
	for (uint64_t i = slots.start; i < slots.end; i++)
		add_link(graph, from,
			 enx_slot_target(&graph->program->image.slots.items[i]),
			 0);
}

/* A table with no case in its own function holds something else. */
static void add_dispatch(struct graph *graph,
			 const struct enx_dispatch *dispatch)
{
	struct enx_program *program = graph->program;
	uint64_t start = program->routines.items[dispatch->function].address;
	struct enx_range handlers;
	bool is_switch = false;

	enx_table_read(program, dispatch->table, &graph->scratch);
	vec_for_each(target, &graph->scratch) {
		is_switch |= *target != start &&
			     enx_program_function_at(program, *target) ==
				     dispatch->function;
		add_edge(graph, dispatch->function, *target);
	}
	if (is_switch)
		return;
	handlers = enx_handlers_find(program, dispatch->jump);
	add_handlers(graph, dispatch->function, handlers);
	if (!handlers.end)
		add_leap(graph, dispatch->function, dispatch->jump);
	set_leaping(graph, dispatch->function);
}

static void make_indirect(struct graph *graph, struct enx_call *call)
{
	struct enx_program *program = graph->program;
	uint64_t at = call->end - call->length;
	enx_targets targets = { 0 };

	call->kind = ENX_SITE_INDIRECT;
	call->callee.kind = ENX_TARGET_ANY;
	if (graph->has_constants && enx_constants_find(program, at, &targets)) {
		uint32_t values = enx_program_add_function(program, at, 0);

		enx_program_pointer(program, call)->values = values;
		vec_for_each(target, &targets)
			add_link(graph, values, *target, 0);
	}
	free(targets.items);
}

static void resolve_call(struct graph *graph, struct enx_call *call)
{
	struct enx_program *program = graph->program;
	uint32_t callee = ENX_MAP_ANY;

	if (call->callee.kind == ENX_TARGET_IMPORT) {
		call->kind = ENX_SITE_IMPORT;
		return;
	}
	if (call->callee.kind == ENX_TARGET_ADDRESS) {
		callee = enx_program_function_at(program, call->callee.value);
	} else if (call->callee.kind == ENX_TARGET_IFUNC) {
		/* A function with no code stands in for the missing stub. */
		callee = enx_program_add_function(program,
						  call->end - call->length, 0);
		add_link(graph, callee, call->callee, 0);
	} else {
		struct enx_range handlers =
			enx_handlers_find(program, call->end - call->length);

		call->by_table = handlers.end;
		if (call->by_table)
			callee = enx_program_add_function(
				program, call->end - call->length, 0);
		add_handlers(graph, callee, handlers);
	}
	if (callee == ENX_MAP_ANY)
		make_indirect(graph, call);
	else
		call->callee = (struct enx_target){ callee, ENX_TARGET_NUMBER };
}

static bool contains(const enx_addresses *list, uint64_t item)
{
	vec_for_each(known, list)
		if (*known == item)
			return true;
	return false;
}

/* Leaves the closure in `scratch`. False if it is too long. */
static bool reach(struct graph *graph, uint32_t function, uint32_t *visitor)
{
	struct enx_program *program = graph->program;
	enx_addresses *found = &graph->scratch;

	found->count = 0;
	vec_push(found, function);
	visitor[function] = function + 1;
	for (size_t done = 0; done < found->count; done++) {
		uint64_t from = found->items[done];

		if (from >= IMPORT)
			continue;
		if (program->routines.items[from].flags & ENX_FUNCTION_OPEN)
			set_open(graph, function);
		for (size_t i = vec_rank(&graph->edges, from);
		     i < graph->edges.count &&
		     graph->edges.items[i].from == from;
		     i++) {
			uint64_t to = graph->edges.items[i].to;

			if (found->count > MAX_TAILS ||
			    !enx_program_spend(program, 1))
				return false;
			if (to >= IMPORT ? contains(found, to) :
					   visitor[to] == function + 1)
				continue;
			if (to < IMPORT)
				visitor[to] = function + 1;
			vec_push(found, to);
		}
	}
	vec_sort(found);
	return true;
}

static void add_function(struct graph *graph, uint32_t index, uint32_t *visitor)
{
	struct enx_program *program = graph->program;
	struct enx_routine *routine = &program->routines.items[index];
	struct enx_function function = { .offset = routine->address -
						   program->image.code_start,
					 .first = program->tails.count };

	if (!reach(graph, index, visitor)) {
		routine->flags |= ENX_FUNCTION_WILD;
		graph->scratch.count = 0;
	}
	vec_for_each(tail, &graph->scratch) {
		if (*tail == index)
			continue;
		vec_push(&program->tails, *tail);
		if (*tail < IMPORT)
			function.locals++;
		else
			function.imports++;
	}
	function.flags = routine->flags;
	vec_push(&program->functions, function);
}

static void add_export(struct graph *graph, const struct enx_symbol *symbol)
{
	struct enx_program *program = graph->program;
	uint32_t name = enx_map_name(symbol->name);

	graph->scratch.count = 0;
	if (symbol->type != STT_GNU_IFUNC) {
		vec_push(&graph->scratch, symbol->address);
	} else if (!enx_ifunc_candidates(program, symbol->address,
					 &graph->scratch)) {
		vec_push(&program->exports, { name, ENX_MAP_ANY });
		return;
	}
	vec_for_each(address, &graph->scratch) {
		uint32_t function = enx_program_function_at(program, *address);

		if (function != ENX_MAP_NONE)
			vec_push(&program->exports, { name, function });
	}
}

void enx_tails_close(struct enx_program *program)
{
	struct graph graph = { .program = program,
			       .has_constants =
				       enx_constants_are_fixed(program) };
	uint32_t *visitor;

	vec_for_each(link, &program->links)
		add_link(&graph, link->function, link->target, link->jump);
	vec_for_each(dispatch, &program->dispatches)
		add_dispatch(&graph, dispatch);
	vec_for_each(call, &program->calls)
		if (call->kind == ENX_SITE_DIRECT)
			resolve_call(&graph, call);
	vec_for_each(symbol, &program->image.symbols)
		if (symbol->exported)
			add_export(&graph, symbol);

	vec_for_each(symbol, &program->image.symbols) {
		uint32_t resolver = symbol->type == STT_GNU_IFUNC &&
						    !program->image.is_glibc ?
					    enx_program_function_at(
						    program, symbol->address) :
					    ENX_MAP_NONE;

		if (resolver != ENX_MAP_NONE)
			program->routines.items[resolver].flags |=
				ENX_FUNCTION_RESOLVER;
	}

	vec_for_each(edge, &graph.edges)
		if (edge->to < IMPORT)
			program->routines.items[edge->to].flags |=
				ENX_FUNCTION_JUMPED_TO;

	vec_sort(&graph.edges);
	visitor = enx_alloc(program->routines.count, sizeof(*visitor));
	for (uint32_t i = 0; i < program->routines.count; i++)
		add_function(&graph, i, visitor);
	free(visitor);
	free(graph.scratch.items);
	free(graph.edges.items);
}
