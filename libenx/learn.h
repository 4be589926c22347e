/* SPDX-License-Identifier: MIT */
/* Under ENX_LEARN, writes down what the process does. Makes no system call. */
#ifndef LIBENX_LEARN_H
#define LIBENX_LEARN_H

#include "space.h"

/* An indirect edge, as a profile names it. */
struct enx_edge {
	const struct enx_object *callee;
	uint64_t site, function; /* addresses in their files */
	uint64_t key;
};

/* False if it has no name. This one works without ENX_LEARN too. */
bool enx_learn_describe(const struct enx_object *caller,
			const struct enx_site *site, struct enx_callee callee,
			struct enx_edge *edge);

/* Just after enrolment. */
void enx_learn_start(void);
void enx_learn_object(const struct enx_object *object);
void enx_learn_program(const char *path);
/* Where the module is to note the program's steps, or 0. */
uint64_t enx_learn_flow(const struct enx_object *program);
/* False if the process is not learning. */
bool enx_learn_jit(void);

#endif
