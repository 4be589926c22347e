/* SPDX-License-Identifier: MIT */
/* The ENX_* variables, read once. */
#ifndef LIBENX_SETTINGS_H
#define LIBENX_SETTINGS_H

#include <linux/limits.h>
#include <stdbool.h>
#include <stdint.h>

#include <enx/calls.h>
#include <enx/settings.h>

struct enx_settings {
	uint32_t checks, audit; /* ENX_CHECK_* */
	bool jit, switches; /* never both, as the first covers the second */
	bool require_kernel, require_full; /* the second implies the first */
	bool require_user; /* that back end, or the module */
	bool no_new_privs, align_ids;
	uint32_t per_program, program; /* as in struct enx_status */
	enum enx_backend_kind backend;
	bool store_named; /* ENX_STORE is set, so no other store is read */
	char store[PATH_MAX]; /* absolute, or empty if there is none */
	char profile[PATH_MAX], learn[PATH_MAX]; /* likewise */
	enum enx_children children;
	enum enx_types types;
	struct enx_narrowing narrowing;
	struct enx_narrowing picks; /* changes to the guarded calls, for mtd */
	uint32_t allowed_count;
	uint64_t allowed[ENX_MAX_ALLOWED];
};

/* Ends the process if a value makes no sense. */
void enx_settings_start(char **environment);
/* Turns on what a profile asks for. */
void enx_settings_widen(bool jit, bool switches);
const struct enx_settings *enx_settings(void);

static inline bool enx_settings_switch_stacks(void)
{
	return enx_settings()->jit || enx_settings()->switches;
}

#endif
