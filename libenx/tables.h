/* SPDX-License-Identifier: MIT */
/* All that the library believes. Read-only once start-up is over. */
#ifndef LIBENX_TABLES_H
#define LIBENX_TABLES_H

#include <pthread.h>

#include <enx/learning.h>
#include <enx/status.h>

#include "faults.h"
#include "follow.h"
#include "linker.h"
#include "profile.h"
#include "settings.h"
#include "space.h"
#include "sys.h"
#include "wrappers.h"

#define ENX_MAX_GUARDED 512
#define ENX_MAX_MAPS 4096
#define ENX_MAX_EARLY_NAMES 64
#define ENX_MAX_MAPLESS_NAMES (1 << 15)
#define ENX_LINK_WORDS (1 << 19)

/* Never unmapped, as another thread may be walking by it. */
struct enx_kept_map {
	struct enx_digest identity; /* of the file that it was found for */
	struct enx_map map;
};

struct enx_tables {
	/* This part grows with the process. An update replaces it whole. */
	struct enx_status status; /* first, to be exported */
	struct enx_space space;
	uint32_t first_late; /* of the link's parts */
	struct enx_link link; /* `reach` is NULL if nothing needs it */
	uint32_t map_count;
	uint32_t unlisted; /* objects for which there is no room */
	struct enx_object objects[ENX_MAX_OBJECTS];
	struct enx_kept_map maps[ENX_MAX_MAPS];
	struct enx_part parts[ENX_MAX_MAPS];
	uint32_t mapless_names[ENX_MAX_MAPLESS_NAMES];
	uint64_t reach[sizeof(struct enx_reach) / 8 + ENX_LINK_WORDS];

	/* The rest never changes, and a draft lacks it. */
	_Alignas(ENX_PAGE) struct enx_target targets[ENX_WRAPPER_COUNT];
	uint32_t names[ENX_WRAPPER_COUNT]; /* each wrapper's enx_map_name() */
	/* Of each call as syscall() takes it, and so after a "-". */
	char kinds[ENX_MAX_GUARDED][ENX_MAX_ARGUMENTS + 2];
	struct enx_libc libc;
	struct enx_faults faults;
	const struct enx_profile *profile;
	struct enx_learning *learning;
	uint32_t learning_flows;
	struct enx_settings settings;

	const struct r_debug_extended *namespaces;
	const pthread_mutex_t *loader_lock; /* NULL if it was not found */
	/* Offsets in glibc's private structures. */
	uint32_t link_map_phdr, link_map_scope;
	uint32_t thread_stack, thread_id;
	int held_store; /* a descriptor during start-up, or -1 */
	uint32_t user; /* whose maps are trusted, besides root's */
	struct enx_inode errors, root; /* as they were at start-up */
	const char *started_as; /* argv[0], for start-up alone */
	char program[PATH_MAX], analyser[PATH_MAX];
	struct enx_follow follow;

	/* What dlsym was given before start-up. The count can pass the limit.
	 */
	uint32_t early_names[ENX_MAX_EARLY_NAMES], early_count;
	bool old_module; /* it has only ENX_CHECKS_BASIC */
	bool extended; /* it has taken ENX_OP_EXTEND */
	bool uses_policy; /* it takes pins and a table */
	uint32_t vectors; /* ENX_VECTORS_* */
} __attribute__((aligned(ENX_PAGE)));

extern struct enx_tables enx_tables;
extern struct enx_hints enx_hints;

static inline bool enx_is_sandboxed(void)
{
	return __atomic_load_n(&enx_hints.sandboxed, __ATOMIC_RELAXED);
}

static inline bool enx_needs_nonces(void)
{
	return enx_tables.status.enrolled &&
	       enx_tables.status.checks & ENX_CHECK_NONCE;
}

/* Before their first use. */
void enx_tables_start(void);
/* Ends start-up. */
void enx_tables_activate(void);

/*
 * An update works on a draft: a copy of the part that grows. So the tables are
 * never writable, and neither a walk nor a fork can meet them half made. NULL
 * if there is no memory.
 */
struct enx_tables *enx_tables_draft(void);
/* These two end a draft. False if the tables stay as they were. */
bool enx_tables_publish(struct enx_tables *draft);
void enx_tables_discard(struct enx_tables *draft);

/* Where something in `tables` will lie once they are published. */
static inline const void *enx_tables_final(const struct enx_tables *tables,
					   const void *inside)
{
	return (const char *)&enx_tables +
	       ((const char *)inside - (const char *)tables);
}

/* Has the module keep the process from changing a mapping. */
bool enx_tables_seal(const void *start, size_t size);

#endif
