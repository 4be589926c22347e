/* SPDX-License-Identifier: MIT */
/* Finds the libraries that the loader would pick for a file. */
#ifndef COMMON_DEPS_H
#define COMMON_DEPS_H

#include <stdbool.h>

#include "vec.h"

typedef VEC(char *) enx_paths;

/* Adds a copy of `path` unless the list has it. */
void enx_paths_add(enx_paths *paths, const char *path);

/*
 * Adds the libraries of the ELF file at `path`, the loader among them. No code
 * of theirs runs. False, after a message, if some could not be found.
 */
bool enx_deps_list(const char *path, enx_paths *paths);

/* The path of the libenx.so that goes with this program, or NULL. */
char *enx_deps_library(void);

#endif
