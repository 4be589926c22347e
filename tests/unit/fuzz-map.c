// SPDX-License-Identifier: MIT
/*
 * For libFuzzer. The input is laid over a sound map by exclusive or, and the
 * checksum is put right. The map is then refused, or safe to read, link and
 * walk by.
 */
#include <stdlib.h>

#include "core/walk/arguments.h"
#include "core/link/call-order.h"
#include "world.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_all(const struct enx_map *map)
{
	uint32_t limit = map->header->code_size, probe = 0;

	for (uint32_t offset = 0; offset <= limit; offset += 16) {
		const struct enx_site *site = enx_map_site(map, offset);
		const struct enx_row *row = enx_map_row(map, offset);
		const struct enx_function *function =
			row ? enx_map_function(map, row->function) : NULL;

		if (site && map->rules[site->rule].flags && function)
			enx_map_has_local(map, function, site->function);
	}
	while (enx_map_next_export(map, enx_map_name("open"), &probe))
		;
}

static void link_all(const struct world *world)
{
	struct enx_part parts[2];
	struct enx_link link = { parts, .part_room = 2 };
	struct enx_round round = { .link = &link };
	static struct enx_flow flow;
	struct enx_calls passed;
	void *room;

	for (int i = 0; i < 2; i++)
		link.word_room += enx_link_words(&world->objects[i].map);
	link.reach = calloc(1, enx_reach_size(link.word_room));
	for (int i = 0; i < 2; i++)
		enx_link_add(&link, &world->objects[i].map);
	round.steps = calloc(enx_link_size(&link), sizeof(*round.steps));
	enx_link_enter(&round, 0, world->objects[0].map.header->entry);
	enx_link_look_up(&round, enx_map_name("open"));
	enx_link_run(&round);
	enx_link_passed(&link, &passed);
	enx_link_cause(&round, 2);
	room = calloc(1, enx_order_room(&link));
	enx_order_solve(&link, 1, room, &flow);
	free(room);
	free(round.steps);
	free(link.reach);
}

static void walk_all(struct world *world)
{
	STACK(world, WORK_CALLS_OPEN, WORK_CALLS_WORK, MAIN_CALLS_RELAY,
	      START_CALLS_ANY);
	enx_walk(&world->walk);
	enx_arguments_check(&world->walk, "pn");
	STACK(world, WORK_CALLS_OPEN, FRAMED_CALLS_WORK, RESTORER,
	      THREAD_CALLS_ANY);
	world->regs[ENX_RBP] = world->regs[ENX_RSP] + 24;
	enx_walk(&world->walk);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct enx_map_header *header;
	struct enx_object *object;
	struct world world;
	uint32_t length;

	world_start(&world);
	object = &world.objects[size % 2];
	header = (struct enx_map_header *)object->map.header;
	length = header->size;
	/* Each edit is an offset and a byte. */
	for (size_t i = 0; i + 3 <= size; i += 3)
		((uint8_t *)header)[(data[i] << 8 | data[i + 1]) % length] ^=
			data[i + 2];
	if (header->size == length)
		seal(header);
	if (!enx_map_open(&object->map, header, length)) {
		/* The library takes no map whose size of code differs. */
		object->size = header->code_size;
		read_all(&object->map);
		link_all(&world);
		walk_all(&world);
	}
	world_end(&world);
	return 0;
}
