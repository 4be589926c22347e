/* SPDX-License-Identifier: MIT */
/*
 * A process's address space as the walker sees it: the loaded objects (the
 * program and its shared libraries), the places where a stack may end, and
 * hooks for what only the preloaded library can find out.
 */
#ifndef CORE_SPACE_H
#define CORE_SPACE_H

#include <enx/abi.h>

#include "core/map/detour.h"
#include "core/map/map.h"

#define ENX_MAX_OBJECTS 4096

#define ENX_OBJECT_ENTRY 0x1 /* the program or the loader */
#define ENX_OBJECT_SELF 0x2 /* libenx.so */
#define ENX_OBJECT_LATE 0x4 /* loaded after start-up, so it can go away */
#define ENX_OBJECT_PROGRAM 0x8
/* Loaded by dlmopen or with RTLD_DEEPBIND, so its calls bypass our wrappers. */
#define ENX_OBJECT_OWN_SCOPE 0x10
#define ENX_OBJECT_LEARNED 0x20 /* the profile lists this very file */
#define ENX_OBJECT_STALE 0x40 /* it lists only another of that name */
/* The loader has mapped it, but the library has yet to add it to the list. */
#define ENX_OBJECT_UNLISTED 0x80

typedef uint64_t enx_word __attribute__((may_alias, aligned(1)));

struct enx_object {
	/* Its code. A slot whose size is 0 is free. */
	uint64_t start;
	uint32_t size;
	uint32_t flags;
	struct enx_map map; /* header is NULL if it has none */
	/* Which functions a pointer can lead to. If NULL, any. */
	const uint64_t *taken;
	/*
	 * How many bits of `taken` the fast path may go by: all of them, or
	 * none if a profile must approve the call as well.
	 */
	uint64_t taken_decides;
	uint64_t bias;
	uint64_t head; /* enx_digest_head() of the loaded image */
	const void *phdrs;
	uint32_t phdr_count;
	char name[44];
	/*
	 * What shows cheaply that a late object is still loaded: its extent,
	 * and a word of its build ID. `build_id` is NULL unless that lies in
	 * its first page.
	 */
	struct enx_range image;
	const enx_word *build_id;
	uint64_t build_word;
	uint32_t name_hash; /* enx_map_name(), if there is a profile */
	uint32_t
		part; /* one more than its place in the link, once it has one */
};

/* A function of an object, or with no object a wrapper, known by its name. */
struct enx_callee {
	const struct enx_object *object;
	uint32_t id; /* a function's index or enx_map_name() */
};

/* For a callee that has an object. */
static inline bool enx_callee_is_taken(struct enx_callee callee)
{
	const struct enx_object *object = callee.object;

	return !object->taken ||
	       (callee.id < object->map.function_count &&
		object->taken[callee.id / 64] >> callee.id % 64 & 1);
}

#define ENX_MAIN_FRAMES 3

/* See core/walk/main-frames.h. */
struct enx_main_frames {
	struct enx_callee main; /* it has no object if they are not known */
	uint64_t ips[ENX_MAIN_FRAMES];
	uint64_t sizes[ENX_MAIN_FRAMES - 1];
	const struct enx_rule *rule; /* of the last */
};

#define ENX_MAX_RELAYS 18

enum enx_readable {
	ENX_UNREADABLE,
	ENX_READABLE,
	ENX_UNPROBED /* there is no way to find out */
};

enum enx_learned {
	ENX_LEARNED, /* or the profile has nothing to say */
	ENX_UNLEARNED,
	ENX_LEARNED_STALE, /* it knows another file of that name */
	ENX_UNLEARNED_BY_NAME /* it does, and the symbols still show this */
};

/* As a count of names: an object's could not all be listed. */
#define ENX_EVERY_NAME UINT32_MAX

/* An address's guess is for 16 KiB of code, and for those 32 MiB away. */
#define ENX_GUESS_SHIFT 14
#define ENX_GUESSES 2048

struct enx_walk;

struct enx_space {
	/* The first `initial` are sorted by address and never change. */
	const struct enx_object *objects;
	uint32_t initial, count;
	const struct enx_object *program, *libc; /* if they have maps */
	uint64_t entry_sp;
	struct enx_main_frames main_frames;
	struct enx_range gate; /* the code that stands in for a system call */
	struct enx_range
		user_gate; /* the same, under the `user` back end alone */
	uint64_t constructor; /* the library's */
	uint64_t gate_return; /* where libc returns to a wrapper */
	/* Functions of libenx.so that count as the wrapper of that name. */
	struct enx_export relays[ENX_MAX_RELAYS];
	/* The wrappers' names. */
	const uint32_t *sensitive;
	uint32_t sensitive_count;
	uint64_t context_key;
	bool unmarked_contexts; /* some object gets past our makecontext */
	/* The names that listed objects without a map define. */
	const uint32_t *mapless_names;
	uint32_t mapless_name_count;
	/* Those that a profile allows. */
	uint32_t detour_count;
	const struct enx_detour *detours;

	/*
	 * The object that is loaded at `address` right now: `listed` if that
	 * is still true, one described in `scratch`, or NULL.
	 */
	const struct enx_object *(*identify)(uint64_t address,
					     const struct enx_object *listed,
					     struct enx_object *scratch);
	/* The thread's own stack if `sp` is in it, or else an empty range. */
	struct enx_range (*own_stack)(uint64_t sp);
	/* Whether a word on a stack of unknown extent can be read. */
	enum enx_readable (*readable)(uint64_t address);
	/* If set: whether this is the trampoline of a tracer's uretprobe. */
	bool (*is_return_probe)(uint64_t address);
	/* If set: whether a signal handler can have injected a call to it. */
	bool (*may_be_injected)(const struct enx_walk *walk,
				const struct enx_object *object);
	/* If set: may record a call that cannot reach its callee, and pass it.
	 */
	bool (*learn_detour)(const struct enx_object *caller,
			     const struct enx_site *site,
			     struct enx_callee callee);
	/* If set: whether this enum enx_fault, of that likeness, is exempt. */
	bool (*is_allowed)(const struct enx_walk *walk, int fault,
			   int likeness);
	/* The enum enx_call_type of a name. */
	int (*call_type)(uint32_t name);
	/*
	 * The relaxations, of unlisted-code and unseen-lookups, under which the
	 * link may lack an address that has been taken.
	 */
	uint32_t (*blind_spots)(const struct enx_walk *walk);
	/*
	 * If set: what the profile says of this edge. No edge above a signal's
	 * frame goes into a profile.
	 */
	enum enx_learned (*is_learned)(const struct enx_object *caller,
				       const struct enx_site *site,
				       struct enx_callee callee,
				       bool above_signal);

	/* The object that is likely to have an address: see enx_space_note().
	 */
	uint8_t guesses[ENX_GUESSES];
};

/* What makecontext's wrapper leaves above a new context's first frame. */
struct enx_context_mark {
	uint64_t seal;
	uint64_t sp; /* once the context's function has returned */
};

static inline uint64_t enx_context_seal(uint64_t key, uint64_t mark,
					uint64_t sp)
{
	return (key ^ mark) * 0x9e3779b97f4a7c15ULL + sp;
}

/* A return address can be the first byte after the code. */
static inline bool enx_object_holds(const struct enx_object *object,
				    uint64_t address)
{
	return address - object->start <= object->size;
}

static inline uint32_t enx_space_count(const struct enx_space *space)
{
	return __atomic_load_n(&space->count, __ATOMIC_ACQUIRE);
}

/*
 * Another thread may replace the tables, and give a late object's slot to
 * another. A start that is read between two equal sizes belongs with them.
 */
static inline bool enx_slot_holds(const struct enx_object *object,
				  uint64_t address)
{
	uint32_t size = __atomic_load_n(&object->size, __ATOMIC_ACQUIRE);
	uint64_t start = __atomic_load_n(&object->start, __ATOMIC_ACQUIRE);

	return size && address - start <= size &&
	       size == __atomic_load_n(&object->size, __ATOMIC_ACQUIRE);
}

const struct enx_object *enx_space_search(const struct enx_space *space,
					  uint64_t address);

static inline const struct enx_object *
enx_space_find(const struct enx_space *space, uint64_t address)
{
	const struct enx_object *guess =
		&space->objects[space->guesses[(address >> ENX_GUESS_SHIFT) %
					       ENX_GUESSES]];

	return enx_slot_holds(guess, address) ?
		       guess :
		       enx_space_search(space, address);
}

/* Makes the object in that slot the guess for its code. It only saves time. */
void enx_space_note(struct enx_space *space, const struct enx_object *object,
		    uint32_t slot);
/* Whether a listed object is still loaded at `address`, as it may go unseen. */
bool enx_space_is_current(const struct enx_space *space,
			  const struct enx_object *object, uint64_t address);
/* Whether a listed object without a map defines the name. */
bool enx_space_is_mapless_name(const struct enx_space *space, uint32_t name);

#endif
