/* SPDX-License-Identifier: MIT */
/*
 * The read-only area. Everything that a check relies on is kept here, so that
 * an attacker who can write memory cannot change it. Each file declares its own
 * piece with one of the attributes below, and read-only.ld gathers the pieces.
 * The area is writable during start-up, and never again.
 *
 * It has two regions. The fixed one holds what never changes. The other, called
 * the tables, describes the loaded objects, and must follow dlopen and dlclose.
 * An update writes a new copy of the tables, the draft, and moves it into place
 * with one mremap. So no other thread, and no child of a fork, can find them
 * writable or half made.
 */
#ifndef LIBENX_READ_ONLY_H
#define LIBENX_READ_ONLY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "visibility.h"

/* Large pieces are kept apart, so that the small ones share few pages. */
#define ENX_FIXED __attribute__((section(".bss.enx_fixed")))
#define ENX_FIXED_LARGE __attribute__((section(".bss.enx_fixed_large")))
/* A draft starts with a copy of these. */
#define ENX_TABLE __attribute__((section(".bss.enx_table")))
/* It starts with zeros for these. The owner copies the part that is in use. */
#define ENX_TABLE_LARGE __attribute__((section(".bss.enx_table_large")))
/* The same for one of megabytes, and for one that most processes leave empty.
 */
#define ENX_TABLE_HUGE __attribute__((section(".bss.enx_table_huge")))
#define ENX_TABLE_RARE __attribute__((section(".bss.enx_table_rare")))

/* One copy of the tables. */
struct enx_draft {
	uintptr_t distance; /* from the live tables */
};

/* The live tables themselves. Only start-up can write through this. */
#define ENX_LIVE ((struct enx_draft){ 0 })

static inline void *enx_draft_address(struct enx_draft draft, void *live)
{
	uintptr_t address = (uintptr_t)live + draft.distance;

	/* The compiler must not take it for an address inside `live`. */
	__asm__("" : "+r"(address));
	return (void *)address;
}

/* A pointer to the draft's copy of a variable of the tables. */
#define enx_draft_of(draft, variable) \
	((__typeof__(&(variable)))enx_draft_address(draft, &(variable)))

/* Where something in a draft will lie once the draft is published. */
static inline void *enx_draft_final(struct enx_draft draft, const void *inside)
{
	return (void *)((uintptr_t)inside - draft.distance);
}

/* False if there is no memory. */
bool enx_draft_begin(struct enx_draft *draft);
/* Copies the start of a large table into it. */
void enx_draft_copy(struct enx_draft draft, void *live, size_t size);
/* These two end a draft. False if the tables stay as they were. */
bool enx_draft_publish(struct enx_draft draft);
void enx_draft_discard(struct enx_draft draft);

/* The pages of the live tables, which every update replaces. */
void enx_read_only_tables(uint64_t *start, uint64_t *end);

/* The first step of start-up. */
void enx_read_only_open(void);
/* Ends start-up. False if the area cannot be made read-only. */
bool enx_read_only_close(void);

extern ENX_HIDDEN bool enx_read_only_closed;

/* Wrappers can be called before that, and then check nothing. */
static inline bool enx_is_started(void)
{
	return __atomic_load_n(&enx_read_only_closed, __ATOMIC_ACQUIRE);
}

#endif
