/* SPDX-License-Identifier: MIT */
/*
 * Joins the graphs of a process's maps, to find all the code that can run and
 * the system calls that it can make. It only ever grows.
 */
#ifndef CORE_LINKER_H
#define CORE_LINKER_H

#include <enx/calls.h>

#include "core/map/map.h"

struct enx_part {
	struct enx_map map;
	uint32_t first; /* of its words in `bits` */
	/* From the map's header, so that a pass over many parts reads no map.
	 */
	bool passes, forwards; /* it has rows in those tables */
	uint64_t content, import_sieve, export_sieve;
};

/* In a step's node: a pointer can lead there. */
#define ENX_STEP_TAKEN 0x80000000U

/* A node that has been reached, and the step that led to it. */
struct enx_step {
	uint32_t part, node;
	uint32_t cause; /* or ENX_MAP_NONE for a root */
};

/* The process may look up any function unseen. */
#define ENX_REACH_ANY_FUNCTION 0x1
/* It has a pointer to a function that makes whatever call it is told to. */
#define ENX_REACH_ANY_NUMBER 0x2

/* All that a link has found. A store keeps it as <key>.link. */
struct enx_reach {
	uint64_t checksum; /* these two are set by enx_link_seal() */
	struct enx_digest key;
	struct enx_calls calls;
	uint32_t unbounded; /* ENX_REACH_* */
	uint32_t word_count;
	uint64_t bits[];
};

struct enx_link {
	struct enx_part *parts;
	struct enx_reach *reach; /* starts as zeros */
	uint32_t part_room, word_room;
	uint32_t part_count;
	uint32_t linked; /* the parts that have been followed */
};

/* One round of following. `steps` has room for enx_link_size() of them. */
struct enx_round {
	struct enx_link *link;
	struct enx_step *steps;
	uint32_t count;
};

/* These two give the map's part, or -1 if it has none or there is no room. */
int enx_link_find(const struct enx_link *link, const struct enx_map *map);
int enx_link_add(struct enx_link *link, const struct enx_map *map);
uint32_t enx_link_words(const struct enx_map *map);
size_t enx_link_size(const struct enx_link *link);

/*
 * Before the first round: puts the parts in an order that their content alone
 * decides, and names the result for that program.
 */
struct enx_digest enx_link_settle(struct enx_link *link,
				  const struct enx_map *program);
void enx_link_seal(struct enx_link *link, struct enx_digest key);
/* Takes what has been read into `reach` as the first round's, or wipes it. */
bool enx_link_restore(struct enx_link *link, struct enx_digest key,
		      uint32_t word_count);

static inline size_t enx_reach_size(uint32_t word_count)
{
	return sizeof(struct enx_reach) + word_count * sizeof(uint64_t);
}

/* These add roots. An import of dlsym leads to our wrapper; a look-up may not.
 */
void enx_link_enter(struct enx_round *round, uint32_t part, uint32_t function);
void enx_link_import(struct enx_round *round, uint32_t name);
void enx_link_look_up(struct enx_round *round, uint32_t name);
/* Follows them, and the new parts' own. */
void enx_link_run(struct enx_round *round);

/* A bit for each function of the part: whether a pointer can lead there. */
const uint64_t *enx_link_taken(const struct enx_link *link, uint32_t part);

enum enx_call_type {
	ENX_NOT_CALLABLE,
	ENX_DIRECTLY_CALLABLE,
	ENX_INDIRECTLY_CALLABLE
};

enum enx_call_type enx_link_call_type(const struct enx_link *link,
				      uint32_t name);

/* Whether enx_link_look_up() would add anything. */
bool enx_link_lacks(const struct enx_link *link, uint32_t name);
bool enx_link_has_function(const struct enx_link *link, uint32_t part,
			   uint32_t function);
/* Whether code that can run refers to this import of the part. */
bool enx_link_imports(const struct enx_link *link, uint32_t part,
		      uint32_t name);

/*
 * Gives the numbers that syscall() is called with. False if there may be
 * others.
 */
bool enx_link_passed(const struct enx_link *link, struct enx_calls *numbers);

/* The step nearest to a root that brings a call in, or ENX_MAP_NONE. */
uint32_t enx_link_cause(const struct enx_round *round, uint32_t number);

#endif
