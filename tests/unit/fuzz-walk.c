// SPDX-License-Identifier: MIT
/*
 * For libFuzzer. The input spells out a stack in the real C library's code,
 * which is walked with its map or by its unwind data. No walk may read outside
 * the stack, and the usual walk must agree with the complete one.
 */
#include <assert.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "../disasm/sample.h"
#include "world.h"

#define SPECIAL_SITES 64

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

struct word {
	uint8_t kind;
	uint8_t value[3];
};

static struct sample sample;
static struct enx_object libc;
/* Roots and signal frames, which chance would seldom pick. */
static uint32_t special[SPECIAL_SITES], special_count;

static int find_libc(struct dl_phdr_info *info, size_t size, void *unused)
{
	(void)size, (void)unused;
	if (!strstr(info->dlpi_name, "/libc.so"))
		return 0;
	sample_read(&sample, info->dlpi_name);
	if (sample_analyse(&sample))
		abort();
	libc = (struct enx_object){
		.start = info->dlpi_addr + sample.map.header->code_start,
		.size = sample.map.header->code_size,
		.flags = ENX_OBJECT_ENTRY,
		.map = sample.map,
		.bias = info->dlpi_addr,
		.phdrs = info->dlpi_phdr,
		.phdr_count = info->dlpi_phnum,
	};
	return 1;
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	const struct enx_map *map = &sample.map;

	(void)argc, (void)argv;
	if (!dl_iterate_phdr(find_libc, NULL))
		abort();
	for (uint32_t i = 0; i + 1 < map->site_count; i++)
		if (!(map->rules[map->sites[i].rule].flags & ENX_RULE_PLAIN) &&
		    special_count < SPECIAL_SITES)
			special[special_count++] = map->sites[i].offset;
	return 0;
}

static uint64_t spell(struct word word, const uint64_t *stack)
{
	uint32_t value =
		word.value[0] | word.value[1] << 8 | word.value[2] << 16;

	switch (word.kind % 6) {
	case 0:
		return libc.start +
		       sample.map.sites[value % sample.map.site_count].offset;
	case 1:
		return libc.start + special[value % special_count];
	case 2:
		return libc.start + value % (libc.size + 2);
	case 3:
		return (uint64_t)stack + value % (8 * STACK_WORDS + 64) - 32;
	case 4:
		return value;
	default:
		return (uint64_t)value << (word.kind / 6) | -(value & 1UL);
	}
}

static void ignore(struct enx_walk *walk, uint64_t ip)
{
	(void)walk, (void)ip;
}

static void check(struct enx_walk *walk)
{
	struct enx_walk complete = *walk;
	bool passed = enx_walk(walk);

	complete.visit = ignore;
	assert(enx_walk(&complete) == passed);
	assert(complete.fault == walk->fault && passed == !walk->fault);
	assert(complete.relaxed == walk->relaxed);
	/* With the module, an unrooted walk needs a delivery. */
	assert(!(walk->verdict & ENX_VERDICT_UNROOTED) || !walk->root ||
	       walk->delivery_count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct word *words = (const struct word *)data;
	struct enx_delivery delivery;
	struct enx_object object = libc;
	struct world world;
	size_t count = size / sizeof(*words);

	if (count < 5)
		return 0;
	world_start(&world);
	world.space.objects = &object;
	world.space.initial = world.space.count = 1;
	if (data[0] & 1) {
		object.map.header = NULL;
		world.space.mapless_name_count = ENX_EVERY_NAME;
	}
	world.walk.root = data[0] & 2 ? 0 : world.walk.root;
	world.space.entry_sp += data[0] & 4 ? 1 << 20 : 0;
	world.walk.wrapper = data[0] & 8 ? enx_map_name("open") : 0;
	world.space.unmarked_contexts = data[0] & 16;
	for (size_t i = 0; i < STACK_WORDS; i++)
		world.stack[i] = spell(words[(i + 4) % count], world.stack);
	for (size_t i = 0; i < ENX_REGISTERS; i++)
		world.regs[i] = spell(words[(i + 1) % count], world.stack);
	world.regs[ENX_RSP] = (uint64_t)(world.stack + data[1]);

	delivery = (struct enx_delivery){ (uint64_t)(world.stack + data[2]),
					  spell(words[2], world.stack),
					  spell(words[3], world.stack),
					  world.walk.stack };
	world.walk.deliveries = &delivery;
	world.walk.delivery_count = world.walk.root && data[3] & 1;
	check(&world.walk);
	world_end(&world);
	return 0;
}
