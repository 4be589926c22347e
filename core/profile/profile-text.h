/* SPDX-License-Identifier: MIT */
/* Reads a profile's text, which docs/learning.md defines. */
#ifndef CORE_PROFILE_TEXT_H
#define CORE_PROFILE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <enx/abi.h>
#include <enx/settings.h>

#include "core/map/detour.h"
#include "patterns.h"

#define ENX_PROFILE_FIRST_LINE "enx-profile 1"
#define ENX_PROFILE_MAX_SIZE (64 << 20)
#define ENX_PROFILE_TOO_LARGE "expected a text file of 64 MiB at most"

enum enx_narrow {
	ENX_NARROW_OFF,
	ENX_NARROW_AUDIT,
	ENX_NARROW_ENFORCE
};

struct enx_profile_text {
	uint8_t programs, edges, arguments; /* enum enx_narrow */
	bool jit, switches;
	bool names_arguments; /* it has a line for that mode */
	uint32_t line; /* the one that is wrong, or 0 for the whole */
	uint32_t key_count, paths_size;
	/* If set, is given each key: of an edge, a step, a file and a file's
	 * name. */
	void (*add)(void *context, uint64_t key);
	void *context;
	uint32_t allowed_count, detour_count;
	uint64_t allowed[ENX_MAX_ALLOWED]; /* each once */
	struct enx_detour detours[ENX_MAX_DETOURS]; /* likewise */
	char paths[ENX_MAX_PROGRAMS]; /* each once, and ending in a NUL */
	struct enx_patterns patterns;
};

/* `profile` starts as zeros, `add` aside. NULL, or what is wrong. */
const char *enx_profile_parse(struct enx_profile_text *profile,
			      const char *text, size_t size);

bool enx_profile_lists(const char *paths, uint32_t size, const char *path);
/* Never 0. */
uint32_t enx_profile_digest(const char *text, size_t size);

/* A file is known by the low half of its content's digest. No key is 0. */
uint64_t enx_profile_edge_key(uint32_t caller, uint64_t site, uint32_t callee,
			      uint64_t function);
/* An edge between two enx_site_of_*(). With no callee: any from that caller. */
uint64_t enx_profile_named_key(uint64_t caller, uint64_t callee);
/* With a number of ENX_FLOW_CALLS, it stands for any step from that state. */
uint64_t enx_profile_step_key(uint32_t program, uint32_t state,
			      uint32_t number);
uint64_t enx_profile_detour_key(const struct enx_detour *detour);
uint64_t enx_profile_file_key(uint32_t file);
uint64_t enx_profile_name_key(const char *name);

#endif
