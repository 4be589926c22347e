/* SPDX-License-Identifier: MIT */
/*
 * What a back end provides, and what it is given. A back end is whatever
 * enforces the library's verdicts: the kernel module, what a stock kernel
 * offers to any process (libenx/user/), or the wrappers alone.
 *
 * Back ends, and releases of the module, differ in what they can do. They say
 * so in a struct enx_abilities, and the rest of the library goes by that alone.
 */
#ifndef LIBENX_INTERFACE_H
#define LIBENX_INTERFACE_H

#include <enx/abi.h>
#include <enx/calls.h>
#include <enx/text.h>

#include "authorisation.h"
#include "core/walk/walk-state.h"
#include "libenx/base/read-only.h"

/* All false before start-up. */
struct enx_abilities {
	bool sees_guarded; /* each guarded call comes to a gate, wherever it
			      starts */
	/* It then runs only with a nonce, which any other system call voids. */
	bool needs_nonces;
	bool takes_policy; /* a table of calls */
	bool takes_pins; /* with it, and the order of calls */
	bool takes_picks; /* the calls that mtd picks */
	bool checks_programs; /* it holds an exec to the profile's list */
	/* It knows by itself that the program has a seccomp filter. */
	bool sees_filters;
	/* It knows that code has been mapped, and waits for an update. */
	bool sees_loads;
	/* A policy can say what the analysis has missed, and still hold. */
	bool takes_gaps;
	bool counts_relaxations;
	bool names_directories; /* on the redirect path, for a relative path */
	/* It can tell that a signal handler has changed the stack pointer. */
	bool sees_rerouting;
	/* A report can name its check, and ask that nothing be killed. */
	bool reports_by_check;
	bool kills_in_report; /* with no further system call */

	/* These are for the operator to see. */
	uint32_t kind; /* enum enx_backend_kind */
	uint32_t denied; /* ENX_LAYER_* */
	bool enrolled; /* with the module */
	uint32_t offered; /* the checks that run unless they are dropped */
	uint32_t relaxed; /* the relaxations that this back end means */

	uint64_t update_site; /* the system call that opens an update, or 0 */
};

/* The library, as a back end needs to know it. */
struct enx_client {
	uint64_t entry_sp; /* the stack pointer that the process began with */
	uint64_t libc, loader; /* an address in the code of each */
	/* Places in the gate, which <enx/abi.h> explains. */
	uint64_t redirected, touch, retry, authorise_site;
	struct enx_range wrappers; /* the pages of their entry points */
	/*
	 * Does the work of an update. If the back end has `opened` one, it must
	 * call `commit` before it returns.
	 */
	void (*update)(bool opened);
	/* Adds the end of a violation's line, from `reason=` on. */
	void (*describe)(const struct enx_walk *failed, struct enx_text *text);
};

/* What to hold the process to. A part that is NULL stays as it was. */
struct enx_rules {
	struct enx_draft draft; /* the tables that they go with */
	struct enx_policy *policy;
	size_t policy_size;
	struct enx_flow *flow; /* goes with `policy`; NULL for any order */
	/* The rest can be given at start-up only. */
	const struct enx_calls *picked;
	const char *programs; /* paths, each ending in a NUL */
	uint32_t programs_size;
	bool audit_programs;
};

struct enx_violation {
	const struct enx_walk *walk; /* the one that failed */
	int number; /* of the system call */
	bool audit; /* the process is to live */
	uint64_t key; /* the same for each repeat */
};

/* What an update leaves. */
struct enx_commit {
	uint32_t objects, mapless;
	bool incomplete; /* the loader has an object that is not listed */
};

struct enx_backend {
	/*
	 * False if this back end cannot be used. Otherwise it fills in
	 * `abilities`, and an update is open until the first commit.
	 */
	bool (*enrol)(const struct enx_client *client,
		      struct enx_abilities *abilities);
	/* In an update: keeps the process from changing these pages. */
	bool (*seal)(const void *start, size_t size);
	/* In an update: says where an object's code lies. May be NULL. */
	void (*add_object)(const struct enx_loaded *object);
	/* In an update. */
	bool (*set_policy)(const struct enx_rules *rules);
	/*
	 * Completes a plan that has its number and kinds. False if wrappers do
	 * not ask for an authorisation.
	 */
	bool (*authorise)(struct enx_authorisation *plan);
	/* Logs it. The caller kills the process afterwards if it has to. */
	/* True if the process may carry on, whatever its own mode. */
	bool (*report)(const struct enx_violation *violation);
	/* Opens an update, and calls the client's `update`. */
	void (*update)(void);
	bool (*commit)(struct enx_commit state);
};

#endif
