/* SPDX-License-Identifier: MIT */
/*
 * The wrappers of wrappers.def, and what each stands in front of in this
 * process.
 */
#ifndef LIBENX_TARGETS_H
#define LIBENX_TARGETS_H

#include <enx/calls.h>

#include "libenx/backend/authorisation.h"
#include "libenx/base/visibility.h"
#include "libenx/base/wrapper-ids.h"

struct enx_wrapper {
	/* Not pointers, as they are read before relocation: see glibc/early.h.
	 */
	char name[32];
	/* Empty if it has one behaviour. Before 2.36, RTLD_NEXT gives the
	 * oldest version. */
	char version[16];
	int (*hook)(uint64_t *regs); /* see hooks.h */
	int number; /* the guarded call that it makes, or ENX_NO_CALL */
	bool direct; /* its function makes that call before anything else */
	bool newer; /* an older glibc lacks its function */
	char kinds[ENX_MAX_ARGUMENTS + 1];
};

/* All that the gate needs for one wrapper, in two cache lines. */
struct enx_target {
	uint64_t address; /* of the function to call */
	bool absent; /* glibc lacks it, and that one only fails */
	bool relayed; /* that is a relay: see exec/relay.h */
	bool authorises; /* the wrapper asks for a nonce */
	/* What it checks first. The second is by enx_is_sandboxed(). */
	bool checks_arguments, checks_program[2], checks_start;
	bool idle; /* it has nothing to do but jump to the function */
	/* The rest is for one that authorises. */
	bool at_once; /* by value, and with nothing to check first */
	uint8_t unlisted; /* for its walk: an enum enx_unlisted */
	uint32_t ignored; /* and the faults that pass */
	struct enx_authorisation plan;
} __attribute__((aligned(128)));

extern ENX_HIDDEN const struct enx_wrapper enx_wrappers[ENX_WRAPPER_COUNT];
extern ENX_HIDDEN struct enx_target enx_targets[ENX_WRAPPER_COUNT];
/* Each wrapper's enx_map_name(). */
extern ENX_HIDDEN uint32_t enx_wrapper_names[ENX_WRAPPER_COUNT];

/* Finds the functions. It uses dlsym, so it comes before enrolment. */
void enx_targets_find(void);
/* Settles the rest, once the objects are listed. `picked` is mtd's. */
void enx_targets_plan(const struct enx_calls *picked, uint64_t in_libc);

#endif
