/* SPDX-License-Identifier: MIT */
/* A program linked with its libraries, as the library would link it. */
#ifndef TOOL_LINKED_H
#define TOOL_LINKED_H

#include <glib.h>

#include "core/link/linker.h"
#include "tools/enx/base/output.h"

struct enx_linked {
	struct enx_link link;
	struct enx_round round; /* says how each node was reached */
	const char **paths; /* of each part */
	uint32_t program; /* its part */
	struct enx_digest key;
	bool runs_programs; /* once the loader has started it */
};

struct enx_recipe {
	const char *store; /* NULL for the user's own */
	const char *program;
	GPtrArray
		*plugins; /* paths; all that they export counts as looked up */
	char **files; /* it and its libraries, if they are known already */
	bool start_up; /* the loader's counts too, and this kernel's vDSO does
			  not */
};

/* NULL after a complaint. */
struct enx_linked *enx_linked_new(const struct enx_recipe *recipe);
/*
 * Keeps the link of each of a struct enx_needs's programs, whose maps the store
 * has. That only saves the library time, so failing is no error.
 */
void enx_linked_prepare(const char *store, const GPtrArray *programs);

/*
 * Sorts operands into libraries and programs; a script stands for its
 * interpreter. The first is a program. Ends the process if one is neither.
 */
void enx_linked_sort(char **operands, GPtrArray *programs, GPtrArray *plugins);

/* The first part whose live code refers to one of `names`, or NULL. */
const char *enx_linked_user(const struct enx_linked *linked,
			    const char *const *names);
/* The address of a code offset in a part. */
uint64_t enx_linked_address(const struct enx_linked *linked, uint32_t part,
			    uint32_t offset);
/* Whether the code at `offset` can run. */
bool enx_linked_runs(const struct enx_linked *linked, uint32_t part,
		     uint32_t offset);
/* Adds the place as `key`, and its symbol. `after` is for a return address. */
void enx_linked_put_place(json_object *record, const char *key,
			  const struct enx_linked *linked, uint32_t part,
			  uint32_t offset, bool after);

#endif
