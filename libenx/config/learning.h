/* SPDX-License-Identifier: MIT */
/*
 * Under ENX_LEARN, writes down what the process does, in a file that `enx
 * learn` has made. After start-up this makes no system call and takes no lock.
 */
#ifndef LIBENX_LEARNING_H
#define LIBENX_LEARNING_H

#include "core/profile/patterns.h"
#include "core/space/space.h"

/* An indirect call and its callee, as a profile names them. */
struct enx_edge {
	const struct enx_object *callee;
	uint64_t site, function; /* addresses in their files */
	uint64_t key;
	struct enx_label caller_label, callee_label;
};

/* False if it has no name. This one works without ENX_LEARN too. */
bool enx_learn_describe(const struct enx_space *space,
			const struct enx_object *caller,
			const struct enx_site *site, struct enx_callee callee,
			struct enx_edge *edge);

/* `enrolled` is for `enx learn`, which warns if the module was absent. */
void enx_learn_start(bool sees_all);
bool enx_is_learning(void);

/* These do nothing unless the process is learning. */
void enx_learn_edge(const struct enx_object *caller,
		    const struct enx_edge *edge);
void enx_learn_object(const struct enx_object *object, const char *path);
/* With no `site`, it is the whole object's. `exclusive` is for O_EXCL. */
void enx_learn_value(const struct enx_object *object,
		     const struct enx_site *site, const struct enx_value *value,
		     bool exclusive);
void enx_learn_program(const char *path);
void enx_learn_jit(void);
void enx_learn_switch(void);
/* `symbol` is the hooked import's, or else `target` holds the hooked function.
 */
void enx_learn_detour(const struct enx_detour *detour, const char *symbol,
		      const struct enx_object *target,
		      const struct enx_object *hook);
/* `what` says what the ID stands for, from "reason=" on. */
void enx_learn_exemption(uint64_t id, const char *what);
/*
 * The same for a violation that a back end has found. False unless it is of a
 * kind that programs cause on purpose.
 */
bool enx_learn_call(uint32_t check, uint64_t id, const char *what);
/* Where the module is to note the program's steps, or 0. */
uint64_t enx_learn_flow(const struct enx_object *program);

#endif
