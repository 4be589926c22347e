/* SPDX-License-Identifier: MIT */
/*
 * The input and the result of one stack walk, and the faults that it can find.
 */
#ifndef CORE_WALK_STATE_H
#define CORE_WALK_STATE_H

#include <enx/relaxations.h>

#include "core/space/space.h"

#define ENX_MAX_FRAMES (1U << 26)
/* A sidestep does not go up the stack: a signal frame, longjmp, the gate. */
#define ENX_MAX_SIDESTEPS 1024

/* X(name, the word in a report, the check). Those from UNLISTED_PROGRAM on
 * cannot be exempted, and ENX_REQUIRE=full adds the last three. */
#define ENX_FAULTS(X)                                  \
	X(UNKNOWN_CODE, "unknown-code", STACK)         \
	X(NO_CALL, "no-call", STACK)                   \
	X(NO_SYSCALL, "no-syscall", STACK)             \
	X(WRONG_CALLEE, "wrong-callee", STACK)         \
	X(NO_RULE, "no-rule", STACK)                   \
	X(UNREADABLE, "unreadable", STACK)             \
	X(BACKWARDS, "backwards", STACK)               \
	X(FALSE_ROOT, "false-root", STACK)             \
	X(NO_DELIVERY, "no-delivery", STACK)           \
	X(TOO_DEEP, "too-deep", STACK)                 \
	X(NOT_TAKEN, "not-taken", STACK)               \
	X(WRONG_POINTER, "wrong-pointer", STACK)       \
	X(WRONG_TYPE, "wrong-type", STACK)             \
	X(UNLEARNED, "unlearned-edge", STACK)          \
	X(NOT_CALLABLE, "not-callable", CALLTYPE)      \
	X(DIRECT_ONLY, "direct-only", CALLTYPE)        \
	X(WRONG_ARGUMENT, "wrong-argument", ARGS)      \
	X(UNLISTED_PROGRAM, "unlisted-program", ARGS)  \
	X(UNLEARNED_VALUE, "unlearned-argument", ARGS) \
	X(CHANGED_VALUE, "changed-value", ARGS)        \
	X(RELAXED, "relaxed", STACK)                   \
	X(RELAXED_CALL_TYPE, "relaxed", CALLTYPE)      \
	X(RELAXED_ARGUMENT, "relaxed", ARGS)

enum enx_fault {
	ENX_FAULT_NONE,
#define X(name, word, check) ENX_FAULT_##name,
	ENX_FAULTS(X)
#undef X
	ENX_FAULT_COUNT
};

#define ENX_FAULT_BIT(fault) (1U << (fault))

static inline uint32_t enx_fault_check(enum enx_fault fault)
{
	static const uint8_t checks[] = {
#define X(name, word, check) [ENX_FAULT_##name] = ENX_CHECK_##check,
		ENX_FAULTS(X)
#undef X
	};

	return checks[fault];
}

/* Whether the loader has mapped code that the tables do not list. */
enum enx_unlisted {
	ENX_UNLISTED_UNKNOWN, /* the back end cannot say */
	ENX_UNLISTED_NONE,
	ENX_UNLISTED_SOME
};

/* The innocent cause that a fault could have. A JIT can cause either. */
enum enx_likeness {
	ENX_LIKE_NOTHING,
	ENX_LIKE_JIT,
	ENX_LIKE_SWITCH /* of stacks, as coroutines make */
};

struct enx_walk {
	const struct enx_space *space;
	/*
	 * ENX_REGISTERS of them. With `wrapper`, the enx_map_name() of a
	 * wrapper, they are as it will return; with 0, as a system call will,
	 * but for its number in rax.
	 */
	const uint64_t *regs;
	uint32_t wrapper;
	int32_t number; /* with a wrapper: the guarded call that it leads to */
	/*
	 * The signals that the kernel has delivered, and the stack pointer that
	 * the thread began with. All 0 if the back end does not know them.
	 */
	uint32_t delivery_count;
	const struct enx_delivery *deliveries;
	uint64_t root;
	/* Without a wrapper, if the back end says: where a relative path
	 * starts. */
	const char *directory;
	bool sandboxed; /* the program has a filter of its own */
	bool rerouted; /* a signal handler has returned to another stack
			  position */
	uint8_t unlisted; /* enum enx_unlisted */
	uint32_t ignored; /* the ENX_FAULT_BIT()s that are to pass */
	/* The first stack; empty if its extent is unknown. */
	struct enx_range stack;
	/* If set, is shown each frame's address in turn. */
	void (*visit)(struct enx_walk *walk, uint64_t ip);

	/* The result. The first frame's object and site are set if known. */
	const struct enx_object *object;
	const struct enx_site *site;
	uint64_t last_ip, below_ip; /* the second is 0 at the first frame */
	uint8_t fault; /* enum enx_fault */
	uint8_t verdict; /* ENX_VERDICT_UNROOTED and ENX_VERDICT_MAPLESS */
	uint8_t likeness; /* enum enx_likeness */
	uint8_t argument; /* the wrong one, counted from 1; 0 is the call's
			     number */
	uint8_t value_kind, value_size; /* as enx_value_text() takes them */
	uint32_t relaxed; /* the set of relaxations by which it got so far */
	union {
		const char *program; /* the unlisted one */
		uint64_t value; /* the argument that a profile lacks */
		uint64_t relaxed_ip; /* the frame that needed the first */
	};
};

/* The one way that the walker passes what it cannot decide. */
static inline void enx_walk_relax(struct enx_walk *walk, uint32_t set)
{
	if (!walk->relaxed)
		walk->relaxed_ip = walk->last_ip;
	walk->relaxed |= set;
}

static inline void enx_walk_reset(struct enx_walk *walk)
{
	walk->site = NULL;
	walk->fault = ENX_FAULT_NONE;
	walk->verdict = 0;
	walk->relaxed = 0;
	walk->likeness = ENX_LIKE_NOTHING;
}

#endif
