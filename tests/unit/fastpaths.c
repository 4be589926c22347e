// SPDX-License-Identifier: MIT
/*
 * Linked into a copy of libenx.so, in front of the walker. Before each walk,
 * its stack is damaged at random, again and again, and each fast path is given
 * the same as its full check. The totals go in the file $TOTALS, which also
 * holds the seed. The program must have one thread, and no timer.
 */
#include <enx/store.h>
#include <enx/text.h>

#include "core/walk/arguments.h"
#include "libenx/base/sys.h"
#include "libenx/gate/targets.h"

#define TRIALS 200
#define MAX_SLOTS 64
#define REMEMBERED 256

/* NOLINTBEGIN: the linker's names */
bool __real_enx_walk(struct enx_walk *walk),
	__wrap_enx_walk(struct enx_walk *walk);
bool __real_enx_full_walk(struct enx_walk *walk),
	__wrap_enx_full_walk(struct enx_walk *walk);
/* NOLINTEND */

struct tally {
	uint64_t passed, refused, wrongly_passed;
};

static struct totals {
	uint64_t random;
	struct tally walks, arguments, identities;
} * totals;

static bool fast_path_alone;
/* From earlier walks. Some are of objects that have gone since. */
static uint64_t addresses[REMEMBERED];
static struct enx_object objects[REMEMBERED];
static uint32_t address_count, object_count;

static __attribute__((constructor(101))) void start(int argc, char **argv,
						    char **environment)
{
	(void)argc, (void)argv;
	for (; *environment; environment++) {
		const char *path = enx_text_after(*environment, "TOTALS=");
		int fd = path ? enx_sys_open(AT_FDCWD, path, O_RDWR) : -1;

		if (fd < 0)
			continue;
		totals = enx_sys_map(sizeof(*totals), PROT_READ | PROT_WRITE,
				     MAP_SHARED, fd);
		enx_sys(SYS_close, fd);
	}
}

static uint64_t below(uint64_t limit)
{
	totals->random++;
	return XXH3_64bits(&totals->random, sizeof(totals->random)) % limit;
}

static void tally(struct tally *tally, bool by_fast_path, bool in_full)
{
	tally->passed += by_fast_path;
	tally->refused += !in_full;
	tally->wrongly_passed += by_fast_path && !in_full;
}

struct survey {
	struct enx_walk walk;
	uint64_t *next, *slots[MAX_SLOTS]; /* of the return addresses */
	uint32_t count;
};

static void note_frame(struct enx_walk *walk, uint64_t ip)
{
	const struct enx_object *object = enx_space_find(walk->space, ip);
	struct survey *survey = (struct survey *)walk;
	uint64_t *slot = survey->next;

	addresses[address_count++ % REMEMBERED] = ip;
	if (object && object->flags & ENX_OBJECT_LATE)
		objects[object_count++ % REMEMBERED] = *object;
	while ((uint64_t)(slot + 1) <= walk->stack.end && *slot != ip)
		slot++;
	if ((uint64_t)(slot + 1) > walk->stack.end ||
	    survey->count == MAX_SLOTS)
		return;
	survey->slots[survey->count++] = slot;
	survey->next = slot + 1;
}

static uint32_t kept(uint32_t count)
{
	return count < REMEMBERED ? count : REMEMBERED;
}

/* Most of them are nearly right. */
static uint64_t hostile_value(const struct enx_walk *walk, uint64_t old)
{
	const struct enx_object *object = enx_space_find(walk->space, old);
	const struct enx_site *site =
		object && object->map.header ?
			enx_map_site(&object->map, old - object->start) :
			NULL;

	switch (below(5)) {
	case 0:
		return old ^ 1ULL << below(12);
	case 1:
		return walk->regs[ENX_RSP] + 8 * below(128) - 64;
	case 2:
		if (!site)
			return below(4);
		return object->start +
		       object->map
			       .sites[(site - object->map.sites + below(16) -
				       8) %
				      object->map.site_count]
			       .offset;
	default:
		return addresses[below(kept(address_count))];
	}
}

static const struct enx_object *find_nothing(uint64_t address,
					     const struct enx_object *listed,
					     struct enx_object *scratch)
{
	(void)address, (void)listed, (void)scratch;
	return NULL;
}

static void compare_walks(struct enx_walk walk)
{
	struct enx_walk full = walk;
	bool passed;

	fast_path_alone = true;
	passed = __real_enx_walk(&walk);
	fast_path_alone = false;
	enx_walk_reset(&full);
	tally(&totals->walks, passed,
	      __real_enx_full_walk(&full) && !full.relaxed && !full.verdict);
}

static void compare_arguments(struct enx_walk walk)
{
	const char *kinds = "";
	struct enx_walk full;
	bool passed;

	for (int i = 0; i < ENX_WRAPPER_COUNT; i++)
		if (walk.space->sensitive[i] == walk.wrapper)
			kinds = enx_wrappers[i].kinds;
	enx_walk_reset(&walk);
	full = walk;
	passed = enx_arguments_check(&walk, kinds) && !walk.relaxed;
	tally(&totals->arguments, passed,
	      enx_arguments_check_in_full(&full, kinds) && !full.relaxed);
}

static void compare_identities(const struct enx_space *space)
{
	struct enx_object object = objects[below(kept(object_count))];
	uint64_t address = object.start + below(object.size);
	bool passed = enx_space_is_current(space, &object, address);

	object.build_id = NULL;
	tally(&totals->identities, passed,
	      enx_space_is_current(space, &object, address));
}

static void try(const struct enx_walk *genuine, const struct survey *survey)
{
	struct enx_space space = *genuine->space;
	struct enx_walk walk = *genuine;
	uint64_t regs[ENX_REGISTERS], *word = &regs[below(ENX_REGISTERS)], old;

	__builtin_memcpy(regs, genuine->regs, sizeof(regs));
	walk.regs = regs;
	walk.space = &space;
	if (survey->count && below(3))
		word = survey->slots[below(survey->count)] -
		       (below(4) ? 0 : below(7));
	else if (below(2))
		word = &regs[enx_argument_register((int)below(3), false)];
	/* What lies below the first frame is ours. */
	if (word < (uint64_t *)regs[ENX_RSP] && word >= regs + ENX_REGISTERS)
		word = regs;
	if (!below(8))
		space.identify = find_nothing;
	if (!below(16))
		space.entry_sp += 8 * below(32) - 128;
	if (!below(16))
		walk.root = space.entry_sp + 8 * below(3);
	if (!below(16))
		walk.wrapper =
			below(4) ? space.sensitive[below(ENX_WRAPPER_COUNT)] :
				   0;
	old = *word;
	if (below(8))
		*word = hostile_value(genuine, old);
	compare_walks(walk);
	compare_arguments(walk);
	*word = old;
	if (object_count)
		compare_identities(genuine->space);
}

bool __wrap_enx_full_walk(struct enx_walk *walk) /* NOLINT: the linker's name */
{
	return !fast_path_alone && __real_enx_full_walk(walk);
}

bool __wrap_enx_walk(struct enx_walk *walk) /* NOLINT: the linker's name */
{
	struct survey survey = { .walk = *walk,
				 .next = (uint64_t *)walk->regs[ENX_RSP] };

	survey.walk.visit = note_frame;
	if (totals && walk->stack.end && __real_enx_walk(&survey.walk))
		for (int i = 0; i < TRIALS; i++)
			try(walk, &survey);
	return __real_enx_walk(walk);
}
