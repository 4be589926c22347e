// SPDX-License-Identifier: MIT
#include "patches.h"

#include "libenx/intercept/entries.h"
#include "libenx/base/sys.h"
#include "libenx/glibc/cancel.h"
#include "libenx/objects/list.h"
#include "libenx/objects/reach.h"
#include "libenx/intercept/poke.h"
#include "libenx/intercept/state.h"

#define MAX_ARENAS 256
/* Room in libc's arena for the stubs of others, such as the loader. */
#define SPARE_STUBS 128
#define JUMP 0xe9
#define SHORT_JUMP 0xeb
#define BREAKPOINT 0xcc
/* Where the stubs of a program go: this far below it, as its heap lies above.
 */
#define BELOW_PROGRAM (16 * ENX_PAGE)

struct stub {
	uint8_t displaced[ENX_MAX_DISPLACED]; /* at its end */
	uint8_t load[3]; /* lea site(%rip), %rcx */
	int32_t site;
	uint8_t jump[2]; /* jmp *entry(%rip) */
	int32_t entry;
} __attribute__((packed));

/* The memory for an object's stubs. They fill it from the start, so that few
 * pages are used. */
struct arena {
	uint64_t entries[4];
	struct stub stubs[];
};

static struct {
	uint32_t count;
	struct placed {
		uint64_t object; /* its start */
		uint32_t hook_count, spare;
		struct enx_range range; /* of its struct arena */
	} all[MAX_ARENAS];
} live ENX_TABLE;

static const char *const entries[] = { enx_user_from_glibc,
				       enx_user_from_elsewhere,
				       enx_user_from_cancel,
				       enx_user_from_restorer };

bool enx_user_has_room(const struct enx_object *object, uint32_t number)
{
	/* vfork's child would overwrite a frame there. */
	return object && number != __NR_vfork &&
	       (enx_object_holds(object, enx_user.libc) ||
		enx_object_holds(object, enx_user.loader));
}

static uint32_t choose_entry(const struct enx_object *object, uint64_t site,
			     uint32_t number)
{
	if (number == __NR_rt_sigreturn)
		return 3;
	return site == enx_user.cancel_site ?
		       2 :
		       !enx_user_has_room(object, number);
}

static const struct enx_hook *hooks_of(const struct enx_object *object,
				       uint32_t *count)
{
	*count = object->map.header && object->size &&
				 !(object->flags & ENX_OBJECT_SELF) ?
			 enx_map_count(&object->map, ENX_TABLE_HOOKS) :
			 0;
	return *count ? enx_map_table(&object->map, ENX_TABLE_HOOKS) : NULL;
}

/* A tracer's breakpoint, or a patch of ours, means that it is not as in its
 * file. */
static bool is_untouched(const struct enx_object *object,
			 const struct enx_hook *hook)
{
	uint64_t site = object->start + hook->offset;
	const uint8_t *trap = (const uint8_t *)site - 2,
		      *first = trap - hook->displaced;

	if (hook->offset > object->size ||
	    hook->offset < 2U + hook->displaced ||
	    hook->displaced > ENX_MAX_DISPLACED ||
	    !enx_object_holds(object, site + hook->hop) || trap[0] != 0x0f ||
	    trap[1] != 0x05 || *first == JUMP)
		return false;
	while (first < trap && *first != BREAKPOINT)
		first++;
	return first == trap;
}

static bool is_due(struct enx_draft draft, const struct enx_object *object,
		   int part, const struct enx_hook *hook)
{
	const struct enx_link *link = &enx_reach_of(draft)->link;

	return (part < 0 || link->reach->unbounded ||
		enx_link_has_function(link, part, hook->function)) &&
	       is_untouched(object, hook);
}

static bool is_near(uint64_t a, uint64_t b)
{
	return a - b + (1U << 30) < 1U << 31;
}

static uint64_t map_near(const struct enx_object *object, size_t size)
{
	const int flags = MAP_PRIVATE | MAP_ANONYMOUS;
	uint64_t below = ((object->bias ?: object->start & -(1UL << 21)) -
			  BELOW_PROGRAM - size) &
			 -ENX_PAGE;
	long address = enx_sys(SYS_mmap, below, size, PROT_READ | PROT_EXEC,
			       flags, -1);

	if (address > 0 && is_near(address, object->start))
		return address;
	if (address > 0)
		enx_sys(SYS_munmap, address, size);
	return 0;
}

static const struct placed *find_arena(struct enx_draft draft,
				       const struct enx_object *object,
				       uint32_t hook_count)
{
	__auto_type arenas = enx_draft_of(draft, live);
	struct placed *all = arenas->all, *end = all + arenas->count;
	struct placed placed = { .object = object->start,
				 .hook_count = hook_count };
	size_t size;

	for (const struct placed *at = all; at < end; at++)
		if (at->object == object->start && at->hook_count == hook_count)
			return at;
	if (arenas->count == MAX_ARENAS)
		return NULL;
	/* Only objects that are never unloaded share one. */
	for (struct placed *at = all; at < end && !enx_is_started(); at++) {
		if (at->spare >= hook_count &&
		    is_near(at->range.start, object->start)) {
			at->spare -= hook_count;
			placed.range = at->range;
			break;
		}
	}
	if (!placed.range.start) {
		placed.spare = enx_object_holds(object, enx_user.libc) ?
				       SPARE_STUBS :
				       0;
		size = sizeof(struct arena) +
		       (hook_count + placed.spare) * sizeof(struct stub);
		placed.range.start = map_near(object, size);
		placed.range.end = placed.range.start + size;
	}
	if (!placed.range.start)
		return NULL;
	*end = placed;
	arenas->count++;
	return end;
}

struct job {
	const struct enx_object *object;
	const struct arena *arena;
	const struct stub *next, *end;
	struct enx_poker code, stubs;
};

static bool write_jump(const struct job *job, uint64_t from, const void *to)
{
	struct {
		uint8_t opcode;
		int32_t distance;
	} __attribute__((packed))
	jump = { JUMP, (int32_t)((uint64_t)to - from - sizeof(jump)) };

	return enx_poke(&job->code, from, &jump, sizeof(jump));
}

static void displace(struct stub *stub, const struct stub *place,
		     uint64_t first, uint8_t size)
{
	uint8_t *copy = stub->displaced + ENX_MAX_DISPLACED - size;
	int32_t distance;

	__builtin_memset(stub->displaced, BREAKPOINT, sizeof(stub->displaced));
	__builtin_memcpy(copy, (const void *)first, size);
	if (size < ENX_LEA_SIZE || !enx_is_relative_lea(copy))
		return;
	copy += ENX_LEA_SIZE - sizeof(distance);
	__builtin_memcpy(&distance, copy, sizeof(distance));
	distance += (int32_t)(first - (uint64_t)(place->load - size));
	__builtin_memcpy(copy, &distance, sizeof(distance));
}

/* The first that is free, or that served the site before its object was loaded
 * anew. */
static const struct stub *find_place(struct job *job, uint64_t site)
{
	const struct stub *place =
		enx_is_started() ? job->arena->stubs : job->next;

	while (place < job->end && *place->load &&
	       (uint64_t)place->jump + place->site != site)
		place++;
	job->next = place;
	return place < job->end ? place : NULL;
}

static bool patch_site(const struct job *job, const struct enx_hook *hook,
		       const struct stub *place)
{
	uint64_t site = job->object->start + hook->offset,
		 first = site - 2 - hook->displaced;
	const uint64_t *entry = &job->arena->entries[choose_entry(
		job->object, site, hook->number)];
	const uint8_t hop[] = { SHORT_JUMP, hook->hop };
	struct stub stub = { .load = { 0x48, 0x8d, 0x0d },
			     .site = (int32_t)(site - (uint64_t)place->jump),
			     .jump = { 0xff, 0x25 },
			     .entry = (int32_t)((uint64_t)entry -
						(uint64_t)(place + 1)) };

	displace(&stub, place, first, hook->displaced);
	if (!enx_poke(&job->stubs, (uint64_t)place, &stub, sizeof(stub)))
		return false;
	if (hook->displaced)
		return write_jump(job, first, place->load - hook->displaced);
	return write_jump(job, site + hook->hop, place->load) &&
	       enx_poke(&job->code, site - 2, hop, sizeof(hop));
}

static bool patch_object(struct enx_draft draft,
			 const struct enx_object *object)
{
	uint32_t count, i = 0;
	const struct enx_hook *hooks = hooks_of(object, &count);
	int part = count ? enx_reach_part(draft, object) : -1;
	struct job job = { .object = object };
	const struct placed *placed;
	bool written;

	while (i < count && !is_due(draft, object, part, &hooks[i]))
		i++;
	if (i == count)
		return true;
	placed = find_arena(draft, object, count);
	if (!placed || !enx_poke_begin(&job.stubs, placed->range))
		return false;
	job.arena = (const void *)placed->range.start;
	job.next = job.arena->stubs;
	job.end = (const void *)placed->range.end;
	written = enx_poke(&job.stubs, placed->range.start, entries,
			   sizeof(entries)) &&
		  enx_poke_begin(
			  &job.code,
			  (struct enx_range){ object->start,
					      object->start + object->size });
	if (written) {
		for (; i < count && written; i++) {
			const struct stub *place;

			if (!is_due(draft, object, part, &hooks[i]))
				continue;
			place = find_place(&job,
					   object->start + hooks[i].offset);
			written = place && patch_site(&job, &hooks[i], place);
		}
		enx_poke_end(&job.code);
	}
	enx_poke_end(&job.stubs);
	return written;
}

static void drop_unloaded(struct enx_draft draft)
{
	__auto_type arenas = enx_draft_of(draft, live);

	for (uint32_t i = arenas->count; i--;) {
		struct placed *placed = &arenas->all[i];
		bool loaded = false;

		enx_for_each_object(object, draft)
			loaded |=
				object->size && object->start == placed->object;
		if (loaded)
			continue;
		enx_sys(SYS_munmap, placed->range.start,
			placed->range.end - placed->range.start);
		*placed = arenas->all[--arenas->count];
	}
}

static void find_cancel_site(const struct enx_object *libc)
{
	uint32_t count;
	const struct enx_hook *hooks = hooks_of(libc, &count);

	for (uint32_t i = 0; i < count; i++)
		if (hooks[i].number == ENX_MAP_CALLS &&
		    is_untouched(libc, &hooks[i]) &&
		    enx_cancel_is_site(libc->start + hooks[i].offset))
			enx_user.cancel_site = libc->start + hooks[i].offset;
}

bool enx_user_patch(struct enx_draft draft)
{
	bool done = false;

	drop_unloaded(draft);
	enx_for_each_object(object, draft) {
		bool is_libc =
			object->size && enx_object_holds(object, enx_user.libc);

		if (is_libc && !enx_is_started())
			find_cancel_site(object);
		done |= patch_object(draft, object) && is_libc &&
			object->map.header;
	}
	return done;
}

bool enx_user_overlaps_stubs(struct enx_range range)
{
	for (uint32_t i = 0; i < live.count; i++)
		if (enx_ranges_meet(live.all[i].range, range))
			return true;
	return false;
}

static void leave_hop(greg_t *regs)
{
	uint64_t ip = regs[REG_RIP];
	const struct enx_object *object =
		enx_space_find(enx_objects_space(), ip);
	uint32_t count = 0;
	const struct enx_hook *hook = object ? hooks_of(object, &count) : NULL;

	for (; count--; hook++) {
		uint64_t site = object->start + hook->offset;

		if (hook->hop && site + hook->hop == ip) {
			regs[REG_RCX] = (greg_t)site;
			regs[REG_RIP] = (greg_t)entries[choose_entry(
				object, site, hook->number)];
		}
	}
}

void enx_user_leave_stub(greg_t *regs, bool may_go_back)
{
	uint64_t ip = regs[REG_RIP], site;
	const struct stub *stub;

	if (!enx_user_overlaps_stubs((struct enx_range){ ip, ip + 1 })) {
		leave_hop(regs);
		return;
	}
	stub = (const void *)(ip - ip % sizeof(*stub));
	site = (uint64_t)stub->jump + stub->site;
	if (ip >= (uint64_t)stub->load) {
		regs[REG_RCX] = (greg_t)site;
		regs[REG_RIP] = *(const greg_t *)((const char *)(stub + 1) +
						  stub->entry);
	} else if (may_go_back || (ip % sizeof(*stub) &&
				   ((const uint8_t *)ip)[-1] != BREAKPOINT)) {
		/* All but the first of the displaced instructions are still in
		 * their place. */
		regs[REG_RIP] =
			(greg_t)(site - 2 - ((uint64_t)stub->load - ip));
	}
}
