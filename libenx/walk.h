/* SPDX-License-Identifier: MIT */
/*
 * The stack walker. Freestanding: it calls nothing but the hooks in its
 * struct enx_space, and reads the stack through one accessor.
 */
#ifndef LIBENX_WALK_H
#define LIBENX_WALK_H

#include "space.h"

#define ENX_MAX_FRAMES (1U << 26)
/* Steps that do not go up the stack: signal frames, longjmp, the gate. */
#define ENX_MAX_SIDESTEPS 1024

/* X(name, the word in a report) */
#define ENX_FAULTS(X)                   \
	X(UNKNOWN_CODE, "unknown-code") \
	X(NO_CALL, "no-call")           \
	X(NO_SYSCALL, "no-syscall")     \
	X(WRONG_CALLEE, "wrong-callee") \
	X(NO_RULE, "no-rule")           \
	X(UNREADABLE, "unreadable")     \
	X(BACKWARDS, "backwards")       \
	X(FALSE_ROOT, "false-root")     \
	X(NO_DELIVERY, "no-delivery")   \
	X(TOO_DEEP, "too-deep")

enum enx_fault {
	ENX_FAULT_NONE,
#define X(name, word) ENX_FAULT_##name,
	ENX_FAULTS(X)
#undef X
};

struct enx_walk {
	const struct enx_space *space;
	/*
	 * ENX_REGISTERS of them. With `wrapper`, the enx_map_name() of a
	 * wrapper, they are as it will return; with 0, as a system call will.
	 */
	const uint64_t *regs;
	uint32_t wrapper;
	/* From the module. With no module, the root is 0 and so are these. */
	uint32_t delivery_count;
	const struct enx_delivery *deliveries;
	uint64_t root;
	/* The first stack; empty if its extent is unknown. */
	struct enx_range stack;
	/* If set, is shown each frame's address in turn. */
	void (*visit)(struct enx_walk *walk, uint64_t ip);

	/* The result. */
	uint64_t last_ip, below_ip; /* the second is 0 at the first frame */
	uint8_t fault; /* enum enx_fault */
	uint8_t verdict; /* ENX_VERDICT_UNROOTED and ENX_VERDICT_MAPLESS */
	/* Generated code or a home-made stack would look like this fault. */
	bool jit_like;
};

/* True if the program's own code could have produced the whole stack. */
bool enx_walk(struct enx_walk *walk);

#endif
