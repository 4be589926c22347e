/* SPDX-License-Identifier: MIT */
/* A process as the walker sees it: its objects and its roots. Freestanding. */
#ifndef LIBENX_SPACE_H
#define LIBENX_SPACE_H

#include <enx/abi.h>

#include "map.h"

#define ENX_MAX_OBJECTS 4096

#define ENX_OBJECT_ENTRY 0x1 /* the program or the loader */
#define ENX_OBJECT_SELF 0x2 /* libenx.so */
#define ENX_OBJECT_LATE 0x4 /* loaded after start-up, so it can go away */
#define ENX_OBJECT_PROGRAM 0x8
#define ENX_OBJECT_APART 0x10 /* it binds to glibc's functions, not to ours */
#define ENX_OBJECT_LEARNED 0x20 /* the profile lists this very file */
#define ENX_OBJECT_STALE 0x40 /* it lists only another of that name */

struct enx_object {
	/* Its code. A slot whose size is 0 is free. */
	uint64_t start;
	uint32_t size;
	uint32_t flags;
	struct enx_map map; /* header is NULL if it has none */
	/* Which functions a pointer can lead to. If NULL, any. */
	const uint64_t *taken;
	/* That count of them, if no profile has a say as well, or else 0. */
	uint64_t taken_decides;
	uint64_t bias;
	uint64_t head; /* enx_digest_head() of the loaded image */
	const void *phdrs;
	uint32_t phdr_count;
	char name[44];
};

/* A function of an object, or with no object a wrapper, known by its name. */
struct enx_callee {
	const struct enx_object *object;
	uint32_t id; /* a function's index or enx_map_name() */
};

#define ENX_FLOOR_FRAMES 3

/*
 * The frames from main's caller to the process's entry, which are the same in
 * every walk. Their edges are checked at start-up.
 */
struct enx_floor {
	struct enx_callee main; /* it has no object if there is no floor */
	uint64_t ips[ENX_FLOOR_FRAMES];
	uint64_t sizes[ENX_FLOOR_FRAMES - 1];
	const struct enx_rule *rule; /* of the last */
};

#define ENX_MAX_RELAYS 16

struct enx_walk;

struct enx_space {
	/* The first `initial` are sorted by address and never change. */
	const struct enx_object *objects;
	uint32_t initial, count;
	const struct enx_object *program, *libc; /* if they have maps */
	uint64_t entry_sp;
	struct enx_floor floor;
	struct enx_range gate; /* the code that stands in for a system call */
	uint64_t gate_return; /* where libc returns to a wrapper */
	/* Functions of libenx.so that count as the wrapper of that name. */
	struct enx_export relays[ENX_MAX_RELAYS];
	/* The wrappers' names. */
	const uint32_t *sensitive;
	uint32_t sensitive_count;
	uint64_t context_key;
	bool unmarked_contexts; /* some object gets past our makecontext */
	bool initial_mapless, late_mapless;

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
	bool (*readable)(uint64_t address);
	/* If set: whether the operator exempts this enum enx_fault here. */
	bool (*is_allowed)(const struct enx_walk *walk, int fault);
	/* The enum enx_call_type of a name. */
	int (*call_type)(uint32_t name);
	/* Whether code that the link has not seen may have taken addresses. */
	bool (*is_blind)(const struct enx_walk *walk);
	/* If set: whether the profile has this edge, or has nothing to say. */
	bool (*is_learned)(const struct enx_object *caller,
			   const struct enx_site *site,
			   struct enx_callee callee);
};

/* What makecontext's wrapper leaves above a new context's first frame. */
struct enx_context_mark {
	uint64_t seal;
	uint64_t sp; /* once the context's function has returned */
};

static inline uint64_t enx_context_seal(const struct enx_space *space,
					uint64_t mark, uint64_t sp)
{
	return (space->context_key ^ mark) * 0x9e3779b97f4a7c15ULL + sp;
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

const struct enx_object *enx_space_find(const struct enx_space *space,
					uint64_t address);

#endif
