// SPDX-License-Identifier: MIT
#include "world.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include <enx/store.h>

#define COUNT(array) (sizeof(array) / sizeof(*(array)))
#define ROOM 8192
#define EXPORT_SLOTS 4
#define OFFSET(address) ((address) % CODE_SIZE)
#define RETURN_BELOW_CFA [ENX_RIP] = { -8, 0, ENX_SAVED_AT_CFA }

enum {
	LEAF,
	ONE_WORD,
	SAVES_RBP,
	BY_RBP,
	BLIND,
	ENTRY,
	THREAD,
	SIGNAL,
	INDEXED,
	LANDING
};

static const struct enx_rule rules[] = {
	[LEAF] = { ENX_RULE_PLAIN, ENX_RSP, .cfa_offset = 8,
		   .saved = { RETURN_BELOW_CFA } },
	[ONE_WORD] = { ENX_RULE_PLAIN, ENX_RSP, .cfa_offset = 16,
		       .saved = { RETURN_BELOW_CFA } },
	[SAVES_RBP] = { ENX_RULE_PLAIN, ENX_RSP, .cfa_offset = 16,
			.rbp_offset = -16,
			.saved = { [ENX_RBP] = { -16, 0, ENX_SAVED_AT_CFA },
				   RETURN_BELOW_CFA } },
	[BY_RBP] = { ENX_RULE_PLAIN, ENX_RBP, .cfa_offset = 16,
		     .rbp_offset = -16,
		     .saved = { [ENX_RBP] = { -16, 0, ENX_SAVED_AT_CFA },
				RETURN_BELOW_CFA } },
	[BLIND] = { .flags = ENX_RULE_UNKNOWN },
	[ENTRY] = { .flags = ENX_RULE_UNKNOWN | ENX_RULE_ENTRY },
	[THREAD] = { .flags = ENX_RULE_UNKNOWN | ENX_RULE_THREAD },
	[SIGNAL] = { .flags = ENX_RULE_UNKNOWN | ENX_RULE_SIGNAL },
	[INDEXED] = { ENX_RULE_DEREF | ENX_RULE_INDEXED, ENX_RSP, ENX_R8,
		      .cfa_add = 8, .saved = { RETURN_BELOW_CFA } },
	[LANDING] = { ENX_RULE_PLAIN, ENX_RSP, .cfa_offset = 24,
		      .saved = { [ENX_RAX] = { -24, 0, ENX_SAVED_AT_CFA },
				 [ENX_RDX] = { -16, 0, ENX_SAVED_AT_CFA },
				 RETURN_BELOW_CFA } },
};

void seal(struct enx_map_header *map)
{
	map->checksum = enx_map_checksum(map);
}

static void add_table(struct enx_map_header *map, enum enx_map_table_id id,
		      const void *items, size_t count, size_t size)
{
	uint32_t offset = (map->size + 15) & -16;

	map->tables[id] = (struct enx_map_table){ offset, count };
	memcpy((char *)map + offset, items, count * size);
	map->size = offset + count * size;
}

#define ADD(map, id, array) \
	add_table(map, ENX_TABLE_##id, array, COUNT(array), sizeof(*(array)))

static struct enx_map_header *new_map(void)
{
	struct enx_map_header *map = calloc(1, ROOM);

	if (!map)
		err(1, "calloc");
	*map = (struct enx_map_header){ .magic = ENX_MAP_MAGIC,
					.version = ENX_MAP_VERSION,
					.size = sizeof(*map),
					.code_size = CODE_SIZE };
	return map;
}

static struct enx_map_header *finish_map(struct enx_map_header *map,
					 const struct enx_site *sites)
{
	struct enx_site *stored =
		(void *)((char *)map + map->tables[ENX_TABLE_SITES].offset);
	uint32_t buckets[(CODE_SIZE >> ENX_MAP_BUCKET_SHIFT) + 1], site = 0;
	/* A search can always start at the first row. */
	const uint32_t from_first[(CODE_SIZE >> ENX_MAP_ARGUMENT_SHIFT) + 1] = {
		0
	};

	for (; stored->offset != UINT32_MAX; stored++)
		enx_site_abridge(stored, &rules[stored->rule]);
	for (uint32_t i = 0; i < COUNT(buckets); i++) {
		while (sites[site].offset < i << ENX_MAP_BUCKET_SHIFT)
			site++;
		buckets[i] = site;
	}
	ADD(map, BUCKETS, buckets);
	ADD(map, ARGUMENT_BUCKETS, from_first);
	ADD(map, RULES, rules);
	seal(map);
	return realloc(map, map->size);
}

struct enx_map_header *program_map(void)
{
	const uint32_t open = enx_map_name("open");
	const struct enx_site sites[] = {
		{ OFFSET(START_CALLS_ANY), START, 0, ENTRY,
		  .kind = ENX_SITE_INDIRECT },
		{ OFFSET(MAIN_CALLS_WORK), MAIN, WORK, ONE_WORD,
		  .kind = ENX_SITE_DIRECT },
		{ OFFSET(MAIN_CALLS_RELAY), MAIN, RELAY, ONE_WORD,
		  .kind = ENX_SITE_DIRECT },
		{ OFFSET(MAIN_CALLS_FRAMED), MAIN, FRAMED, ONE_WORD,
		  .kind = ENX_SITE_DIRECT },
		{ OFFSET(WORK_CALLS_OPEN), WORK, open, ONE_WORD,
		  .kind = ENX_SITE_IMPORT },
		{ OFFSET(WORK_CALLS_WORK), WORK, WORK, ONE_WORD,
		  .kind = ENX_SITE_DIRECT },
		{ OFFSET(WORK_CALLS_BLIND), WORK, 0, BLIND,
		  .kind = ENX_SITE_INDIRECT },
		{ OFFSET(WORK_SAVES_RBP), WORK, WORK, SAVES_RBP,
		  .kind = ENX_SITE_DIRECT },
		{ OFFSET(FRAMED_CALLS_WORK), FRAMED, WORK, BY_RBP,
		  .kind = ENX_SITE_DIRECT },
		{ OFFSET(FRAMED_CALLS_ANY), FRAMED, ENX_MAP_ANY, ONE_WORD,
		  .kind = ENX_SITE_INDIRECT },
		{ .offset = UINT32_MAX },
	};
	const struct enx_row rows[] = { { 0x200, WORK, ONE_WORD },
					{ 0x300, ENX_MAP_NONE, 0 },
					{ 0x500, BIGNUM, INDEXED },
					{ 0x600, UNWINDER, LANDING },
					{ 0x700, ENX_MAP_NONE, 0 } };
	const struct enx_function functions[PROGRAM_FUNCTIONS] = {
		[RELAY] = { .locals = 1, .imports = 1 },
	};
	const uint32_t tails[] = { WORK, open }, imports[] = { open };
	const uint32_t nodes[PROGRAM_FUNCTIONS + 2] = { 0, 1, 4, 5, 7,
							8, 8, 8, 8 };
	const uint32_t edges[] = {
		ENX_EDGE_TAKES | MAIN, WORK, RELAY,	      FRAMED,
		ENX_EDGE_IMPORT,       WORK, ENX_EDGE_IMPORT, WORK
	};
	struct enx_map_header *map = new_map();

	map->content.low = 1;
	ADD(map, SITES, sites);
	ADD(map, ROWS, rows);
	ADD(map, FUNCTIONS, functions);
	ADD(map, TAILS, tails);
	ADD(map, NODES, nodes);
	ADD(map, EDGES, edges);
	ADD(map, IMPORTS, imports);
	return finish_map(map, sites);
}

struct enx_map_header *library_map(void)
{
	const struct enx_site sites[] = {
		{ OFFSET(OPEN_SYSCALL), 0, 2, LEAF, .constrained = true,
		  .kind = ENX_SITE_SYSCALL },
		{ OFFSET(THREAD_CALLS_ANY), 1, 0, THREAD,
		  .kind = ENX_SITE_INDIRECT },
		{ OFFSET(RESTORER), 2, 0, SIGNAL, .kind = ENX_SITE_SIGRETURN },
		{ OFFSET(LIBRARY_ENTRY_CALLS_ANY), 3, 0, ENTRY,
		  .kind = ENX_SITE_INDIRECT },
		{ .offset = UINT32_MAX },
	};
	const struct enx_function functions[4] = { 0 };
	const uint32_t nodes[] = { 0, 1, 1, 1, 1, 1 };
	const uint32_t edges[] = { ENX_EDGE_NUMBER | 2 };
	const struct enx_argument arguments[] = {
		{ ENX_ARGUMENT_FROM_CALLER, ENX_RDI, ENX_RDI,
		  OFFSET(OPEN_SYSCALL), .keep = UINT32_MAX }
	};
	const struct enx_pin pins[] = { { 2, OFFSET(OPEN_SYSCALL) } };
	const struct enx_event events[] = { { 0, ENX_EVENT_SYSCALL,
					      .falls = true },
					    { 0, ENX_EVENT_CALL, true, true },
					    { .kind = ENX_EVENT_RETURN } };
	const uint32_t starts[] = { 0, 2, 2, 2 };
	const uint32_t names[] = { enx_map_name("open") };
	struct enx_export exports[EXPORT_SLOTS] = { 0 };
	struct enx_map_header *map = new_map();

	exports[enx_map_name("open") % EXPORT_SLOTS].name =
		enx_map_name("open");
	ADD(map, SITES, sites);
	ADD(map, FUNCTIONS, functions);
	ADD(map, EXPORTS, exports);
	ADD(map, NAMES, names);
	ADD(map, ARGUMENTS, arguments);
	ADD(map, PINS, pins);
	ADD(map, EVENTS, events);
	ADD(map, STARTS, starts);
	ADD(map, NODES, nodes);
	ADD(map, EDGES, edges);
	return finish_map(map, sites);
}

static const struct enx_object *identify(uint64_t address,
					 const struct enx_object *listed,
					 struct enx_object *scratch)
{
	(void)address, (void)scratch;
	return listed;
}

static struct enx_range no_own_stack(uint64_t sp)
{
	(void)sp;
	return (struct enx_range){ 0, 0 };
}

static enum enx_readable nothing_readable(uint64_t address)
{
	(void)address;
	return ENX_UNREADABLE;
}

static uint32_t never_blind(const struct enx_walk *walk)
{
	(void)walk;
	return 0;
}

static void load(struct enx_object *object, uint64_t start,
		 struct enx_map_header *map)
{
	const char *error = enx_map_open(&object->map, map, map->size);

	if (error)
		errx(1, "%s", error);
	object->start = start;
	object->size = CODE_SIZE;
}

void world_start(struct world *world)
{
	uint64_t *stack = calloc(STACK_WORDS, sizeof(*stack));
	uint64_t top = (uint64_t)(stack + STACK_WORDS);

	*world = (struct world){ .stack = stack };
	load(&world->objects[0], PROGRAM, program_map());
	load(&world->objects[1], LIBRARY, library_map());
	world->objects[0].flags = ENX_OBJECT_ENTRY;
	world->space = (struct enx_space){ .objects = world->objects,
					   .initial = 2,
					   .count = 2,
					   .entry_sp = top,
					   .identify = identify,
					   .own_stack = no_own_stack,
					   .readable = nothing_readable,
					   .blind_spots = never_blind };
	world->regs[ENX_RIP] = OPEN_SYSCALL;
	world->walk = (struct enx_walk){ .space = &world->space,
					 .regs = world->regs,
					 .root = top,
					 .stack = { (uint64_t)stack, top } };
}

void world_end(struct world *world)
{
	free((void *)world->objects[0].map.header);
	free((void *)world->objects[1].map.header);
	free(world->stack);
}

void world_stack(struct world *world, const uint64_t *frames, size_t count)
{
	uint64_t *sp = world->stack + STACK_WORDS + 1 - 2 * count;

	for (size_t i = 0; i < count; i++)
		sp[2 * i] = frames[i];
	world->regs[ENX_RSP] = (uint64_t)sp;
}
