/* SPDX-License-Identifier: MIT */
/* Cases that need a relaxation, and attacks that must gain nothing from one. */
#ifndef TESTS_RELAX_H
#define TESTS_RELAX_H

#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "../awkward/probe.h"
#include "filter.h"

#define STACK_SIZE (16 * PAGE)
#define RETURN_SLOT ((void *volatile *)__builtin_dwarf_cfa() - 1)

typedef void deed(void);

/* main.c */
extern const char *argument; /* of the step; "" if it has none */
extern void *plugin; /* the last that a step has loaded */

/* No analysis sees which name this is. */
const char *hidden(const char *name);
void *load(const char *name, int flags);
void *generate(const char *code, size_t size);

/* frames.S */
/* It has too many tails to list, and the last of them jumps to probe_now. */
void first_of_many(void);
/* These call `body`, or if it is NULL that function or an import. */
void call_or_many(deed *body), call_or_import(deed *body);
/* Their return addresses in the second case. */
extern char after_call_of_many[], after_call_of_import[];
/*
 * It saves what the unwinder does, and traps. Meanwhile its return address is
 * `catcher`, unless that is NULL.
 */
void unwind_to(void *catcher);

void probe_now(void);

#endif
