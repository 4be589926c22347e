// SPDX-License-Identifier: MIT
#include "graph.h"

#include <fnmatch.h>
#include <string.h>

#include "holders.h"
#include "tools/enx-disasm/program/mentions.h"
#include "slice.h"
#include "tools/enx-disasm/x86/decode.h"
#include "tools/enx-disasm/elf/dynamic.h"

/* More code than this without unwind data has a run-time system of its own. */
#define MAX_UNDESCRIBED 64
/* How far up the name that dlsym is given is followed. */
#define LOOKUP_CALLERS 1
#define MAX_NAME 1024

struct graph {
	struct enx_program *program;
	uint32_t roots; /* the last node */
	enx_addresses edges; /* pairs of a node and an ENX_EDGE_* */
	enx_addresses names;
};

static void add(struct graph *graph, uint32_t from, uint32_t edge)
{
	if (from != ENX_MAP_NONE && edge != from)
		vec_push(&graph->edges, enx_pair(from, edge));
}

static void add_code(struct graph *graph, uint32_t from, uint64_t address,
		     uint32_t takes)
{
	uint32_t to = enx_program_function_at(graph->program, address);

	/* A function that takes the address of its own label gains nothing. */
	if (to != ENX_MAP_NONE &&
	    (to != from ||
	     (takes && address == graph->program->routines.items[to].address)))
		add(graph, from, to | takes);
}

static void add_import(struct graph *graph, uint32_t from, uint32_t name,
		       uint32_t takes)
{
	if (enx_addresses_hold(&graph->names, name))
		add(graph, from,
		    ENX_EDGE_IMPORT | takes | vec_rank(&graph->names, name));
}

/* The node that stands for a word of data. */
static uint32_t holder_of(const struct graph *graph, uint64_t address)
{
	size_t rank = vec_rank(&graph->program->holders, address + 1);

	return rank && address < graph->program->holders.items[rank - 1].end ?
		       graph->program->routines.count + rank - 1 :
		       graph->roots;
}

static void add_address(struct graph *graph, uint32_t from, uint64_t address,
			uint32_t takes)
{
	if (holder_of(graph, address) != graph->roots)
		add(graph, from, holder_of(graph, address));
	else
		add_code(graph, from, address, takes);
}

/* What a word leads to. Only __dso_handle is first and points at itself. */
static void add_content(struct graph *graph, uint32_t from,
			const struct enx_slot *slot, uint32_t takes)
{
	if (slot->name)
		add_import(graph, from, enx_map_name(slot->name), takes);
	if (slot->kind != ENX_SLOT_IMPORT && slot->value &&
	    (slot->value != slot->address ||
	     holder_of(graph, slot->address - 1) ==
		     holder_of(graph, slot->address)))
		add_address(graph, from, slot->value, takes);
}

static void add_mention(struct graph *graph, const struct enx_mention *mention)
{
	struct enx_program *program = graph->program;
	uint32_t takes = mention->kind > ENX_MENTION_JUMP ? ENX_EDGE_TAKES : 0;
	const struct enx_slot *slot = NULL;
	uint32_t from;

	if (mention->kind == ENX_MENTION_DATA &&
	    enx_image_is_fixed(&program->image))
		add_code(graph, graph->roots, mention->to, takes);
	if (mention->kind >= ENX_MENTION_STORE)
		return;
	from = enx_program_function_at(program,
				       enx_mention_from(program, mention));
	if (mention->kind == ENX_MENTION_READ ||
	    !enx_image_is_code(&program->image, mention->to))
		slot = enx_dynamic_slot(&program->image, mention->to);
	if (slot)
		add_content(graph, from, slot, takes);
	if (mention->kind != ENX_MENTION_READ)
		add_address(graph, from, mention->to, takes);
}

/* glibc finds these by name, without dlsym. */
static bool is_looked_up(const char *name, bool in_glibc)
{
	static const char *const patterns[] = {
		"__libc_early_init",
		"__vdso_*",
		"malloc",
		"calloc",
		"realloc",
		"free",
		"pthread_mutex_lock",
		"pthread_mutex_unlock",
		"_Unwind_*",
		"__gcc_personality_v0",
		"__frame_state_for",
		"gconv",
		"gconv_init",
		"gconv_end",
		"idn2_lookup_ul",
		"idn2_to_unicode_lzlz",
		"la_*",
	};

	for (size_t i = 0; i < sizeof(patterns) / sizeof(*patterns); i++)
		if (*name == *patterns[i] && !fnmatch(patterns[i], name, 0))
			return true;
	/* It has pointers to the name services that are built into it. */
	return !in_glibc && !strncmp(name, "_nss_", 5);
}

static void add_symbol_roots(struct graph *graph)
{
	const struct enx_image *image = &graph->program->image;

	vec_for_each(symbol, &image->symbols)
		if (symbol->type == STT_GNU_IFUNC ||
		    (symbol->exported &&
		     is_looked_up(symbol->name, image->is_glibc)))
			add_code(graph, graph->roots, symbol->address,
				 ENX_EDGE_TAKES);
	vec_for_each(address, &image->initialisers)
		if (*address)
			add_code(graph, graph->roots, *address, ENX_EDGE_TAKES);
}

/* A GOT entry that no instruction names is used in a way that we cannot see. */
static void add_data(struct graph *graph)
{
	const struct enx_program *program = graph->program;

	vec_for_each(slot, &program->image.slots) {
		if (slot->kind == ENX_SLOT_POINTER)
			add_content(graph, holder_of(graph, slot->address),
				    slot, ENX_EDGE_TAKES);
		else if (slot->kind == ENX_SLOT_IFUNC ||
			 program->far_addresses ||
			 !enx_mentions_exist(program, slot->address))
			add_content(graph, graph->roots, slot, ENX_EDGE_TAKES);
	}
	vec_for_each(variable, &program->image.variables)
		add_address(graph, graph->roots, *variable, ENX_EDGE_TAKES);
}

/*
 * Relative vtables and Swift's tables count from each entry itself. Other
 * numbers look like that by chance, so it needs a function with no other use.
 */
static void add_relative_roots(struct graph *graph)
{
	const struct enx_program *program = graph->program;
	struct enx_range data = enx_image_section(&program->image, ".rodata");
	int32_t offset;

	for (uint64_t at = data.start + -data.start % 4;
	     at < data.end &&
	     enx_image_read(&program->image, at, &offset, sizeof(offset));
	     at += 4)
		if (enx_program_byte(program, at + offset) & ENX_BYTE_START &&
		    !enx_mentions_exist(program, at + offset))
			add_code(graph, graph->roots, at + offset,
				 ENX_EDGE_TAKES);
}

static bool is_undescribed(const struct enx_program *program,
			   const struct enx_routine *routine)
{
	return !(routine->flags & ENX_FUNCTION_PLT) &&
	       !(enx_program_byte(program, routine->address) &
		 ENX_BYTE_DESCRIBED) &&
	       !enx_insn_stub(&program->image, routine->address);
}

/* Go, Haskell and V8's builtins find their code through tables of their own. */
static void add_foreign_roots(struct graph *graph)
{
	const struct enx_program *program = graph->program;
	size_t count = 0;

	vec_for_each(routine, &program->routines)
		count += is_undescribed(program, routine);
	vec_for_each(routine, &program->routines)
		if (program->far_addresses ||
		    (count > MAX_UNDESCRIBED &&
		     is_undescribed(program, routine)))
			add(graph, graph->roots,
			    ENX_EDGE_TAKES |
				    (routine - program->routines.items));
}

static bool is_loader(const struct enx_program *program)
{
	vec_for_each(routine, &program->routines)
		if (routine->flags & ENX_FUNCTION_BINDER)
			return true;
	return false;
}

/*
 * The loader's start-up is over before a table applies, so its entry is no
 * root. The pointers that it has left behind are.
 */
static void add_loader_roots(struct graph *graph)
{
	struct enx_program *program = graph->program;
	bool *early = enx_alloc(graph->roots + 1, sizeof(*early));
	enx_words pending = { 0 };

	vec_push(&pending, enx_program_function_at(
				   program, program->image.header.e_entry));
	while (pending.count) {
		uint32_t node = vec_pop(&pending);

		if (node >= graph->roots || early[node])
			continue;
		early[node] = true;
		for (size_t i = vec_rank(&graph->edges, enx_pair(node, 0));
		     i < graph->edges.count &&
		     graph->edges.items[i] < enx_pair(node, ENX_EDGE_IMPORT);
		     i++)
			vec_push(&pending,
				 graph->edges.items[i] & ENX_EDGE_INDEX);
	}
	vec_for_each(mention, &program->mentions) {
		uint32_t from =
			mention->kind == ENX_MENTION_TAKE ?
				enx_program_function_at(
					program,
					enx_mention_from(program, mention)) :
				ENX_MAP_NONE;

		if (from != ENX_MAP_NONE && early[from] &&
		    mention->to != program->image.header.e_entry &&
		    enx_program_byte(program, mention->to) & ENX_BYTE_START)
			add_code(graph, graph->roots, mention->to,
				 ENX_EDGE_TAKES);
	}
	enx_addresses_settle(&graph->edges);
	free(pending.items);
	free(early);
}

static void add_transfers(struct graph *graph)
{
	const struct enx_program *program = graph->program;

	vec_for_each(link, &program->links)
		if (link->target.kind == ENX_TARGET_ADDRESS)
			add_code(graph, link->function, link->target.value, 0);
	vec_for_each(call, &program->calls)
		if (call->kind == ENX_SITE_DIRECT)
			add(graph, call->function, call->callee.value);
	vec_for_each(mention, &program->mentions)
		add_mention(graph, mention);
	vec_for_each(issue, &program->issues)
		vec_push(&graph->edges, *issue | ENX_EDGE_NUMBER);
}

/* Pairs of a function and a name that it plainly gives to dlsym. */
static void find_lookups(struct enx_program *program, enx_addresses *lookups)
{
	enx_sources sources = { 0 };

	vec_for_each(call, &program->calls) {
		if (call->kind != ENX_SITE_IMPORT ||
		    (call->callee.value != enx_map_name("dlsym") &&
		     call->callee.value != enx_map_name("dlvsym")))
			continue;
		enx_slice(program, call->end - call->length, ENX_RSI,
			  LOOKUP_CALLERS, &sources);
		vec_for_each(source, &sources) {
			bool known = source->kind ==
				     (enx_image_is_fixed(&program->image) ?
					      ENX_SOURCE_NUMBER :
					      ENX_SOURCE_ADDRESS);
			size_t left;
			const uint8_t *name =
				known ? enx_image_bytes(&program->image,
							source->value, &left) :
					NULL;

			if (name &&
			    memchr(name, 0, left < MAX_NAME ? left : MAX_NAME))
				vec_push(lookups,
					 enx_pair(enx_program_function_at(
							  program, source->at),
						  enx_map_name(
							  (const char *)name)));
		}
	}
	free(sources.items);
}

static void lay_out(struct graph *graph)
{
	struct enx_program *program = graph->program;

	vec_for_each(name, &graph->names)
		vec_push(&program->imports, *name);
	vec_for_each(edge, &graph->edges) {
		while (program->nodes.count <= *edge >> 32)
			vec_push(&program->nodes, program->edges.count);
		vec_push(&program->edges, *edge);
	}
	while (program->nodes.count < graph->roots + 2UL)
		vec_push(&program->nodes, program->edges.count);
}

void enx_graph_build(struct enx_program *program)
{
	struct graph graph = { .program = program };
	enx_addresses lookups = { 0 };

	enx_holders_find(program, &program->holders);
	graph.roots = program->routines.count + program->holders.count;
	vec_for_each(slot, &program->image.slots)
		if (slot->name)
			vec_push(&graph.names, enx_map_name(slot->name));
	find_lookups(program, &lookups);
	vec_for_each(lookup, &lookups)
		vec_push(&graph.names, (uint32_t)*lookup);
	enx_addresses_settle(&graph.names);
	vec_for_each(lookup, &lookups)
		add_import(&graph, *lookup >> 32, *lookup, ENX_EDGE_TAKES);
	add_transfers(&graph);
	add_symbol_roots(&graph);
	add_data(&graph);
	add_relative_roots(&graph);
	add_foreign_roots(&graph);
	enx_addresses_settle(&graph.edges);
	if (is_loader(program))
		add_loader_roots(&graph);
	lay_out(&graph);
	free(graph.edges.items);
	free(graph.names.items);
	free(lookups.items);
}
