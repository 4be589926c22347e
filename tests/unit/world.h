/* SPDX-License-Identifier: MIT */
/* A made-up process: a program and a library whose maps are written by hand. */
#ifndef TESTS_UNIT_WORLD_H
#define TESTS_UNIT_WORLD_H

#include "core/walk/walk.h"

#define PROGRAM 0x400000UL
#define LIBRARY 0x7f0000000000UL
#define CODE_SIZE 0x1000
#define STACK_WORDS 256

/* Return addresses. Each frame is one word and the return address. */
#define START_CALLS_ANY (PROGRAM + 0x10) /* the entry */
#define MAIN_CALLS_WORK (PROGRAM + 0x110)
#define MAIN_CALLS_RELAY (PROGRAM + 0x120) /* relay jumps to work or open */
#define MAIN_CALLS_FRAMED (PROGRAM + 0x130)
#define WORK_CALLS_OPEN (PROGRAM + 0x210)
#define WORK_CALLS_WORK (PROGRAM + 0x220)
#define WORK_CALLS_BLIND (PROGRAM + 0x230) /* and has no rule */
#define WORK_SAVES_RBP (PROGRAM + 0x240) /* and calls work */
#define FRAMED_CALLS_WORK (PROGRAM + 0x410) /* its CFA is rbp + 16 */
#define FRAMED_CALLS_ANY (PROGRAM + 0x420) /* here it is rsp + 16 */
#define OPEN_SYSCALL (LIBRARY + 0x10) /* nothing but the return address */
#define THREAD_CALLS_ANY (LIBRARY + 0x110)
#define RESTORER (LIBRARY + 0x200)
#define LIBRARY_ENTRY_CALLS_ANY (LIBRARY + 0x310)
/* Instructions that are no return addresses. */
#define INSIDE_WORK (PROGRAM + 0x208)
#define INSIDE_BIGNUM (PROGRAM + 0x508) /* its CFA is [rsp + 8 * r8] + 8 */
#define INSIDE_UNWINDER (PROGRAM + 0x608) /* it has saved rax and rdx */
#define BETWEEN_FUNCTIONS (PROGRAM + 0x800)

enum {
	START,
	MAIN,
	WORK,
	RELAY,
	FRAMED,
	BIGNUM,
	UNWINDER,
	PROGRAM_FUNCTIONS
};

struct world {
	struct enx_object objects[2];
	struct enx_space space;
	uint64_t regs[ENX_REGISTERS];
	uint64_t *stack; /* STACK_WORDS of them, alone in their allocation */
	struct enx_walk walk;
};

/* The caller frees these. */
struct enx_map_header *program_map(void);
struct enx_map_header *library_map(void);
/* After a change to the map. */
void seal(struct enx_map_header *map);

/* The first thread, in the library's system call, with an empty stack. */
void world_start(struct world *world);
void world_end(struct world *world);

/* Lays out return addresses, innermost first, to end at the thread's root. */
void world_stack(struct world *world, const uint64_t *frames, size_t count);
#define STACK(world, ...)                                     \
	world_stack(world, (const uint64_t[]){ __VA_ARGS__ }, \
		    sizeof((const uint64_t[]){ __VA_ARGS__ }) / 8)

#endif
