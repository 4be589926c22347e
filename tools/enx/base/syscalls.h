/* SPDX-License-Identifier: MIT */
/* The names of system calls. */
#ifndef TOOL_SYSCALLS_H
#define TOOL_SYSCALLS_H

#include <enx/calls.h>

#include "output.h"

/* Sorted. A number that libseccomp has no name for is left out. */
char **enx_syscalls_names(const struct enx_calls *calls);
/* Gives the number of names. */
unsigned int enx_syscalls_put(json_object *record, const char *key,
			      const struct enx_calls *calls);
/* NULL if it has none. */
char *enx_syscalls_name(uint32_t number);
/* A state of the flow, as a profile names it. */
char *enx_syscalls_state(uint32_t state);

#endif
