/* SPDX-License-Identifier: MIT */
/* A unit's settings, and their keys and values. */
#ifndef TOOL_CONFIG_H
#define TOOL_CONFIG_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include <enx/calls.h>
#include <enx/settings.h>

/* One line of [allow]. An ID has one for each of its site's files. */
struct enx_allowance {
	char *id;
	char *file; /* "DIGEST PATH" as it was then, or "" */
};

struct enx_config {
	bool audit, jit, switches, require_kernel, require_full;
	bool require_user, no_new_privs, align_ids;
	bool audit_after_change;
	uint32_t accepted; /* a set of relaxations */
	enum enx_backend_kind backend;
	uint32_t checks, audited; /* ENX_CHECK_* */
	enum enx_children children;
	enum enx_types types;
	struct enx_narrowing narrowing;
	char *syscalls; /* the words that gave that, with commas between */
	struct enx_narrowing picks;
	char *mtd; /* likewise */
	char *profile; /* a path, or "" */
	GPtrArray *prepare; /* paths */
	GArray *allowances;
	GPtrArray *programs; /* struct enx_program_config */
};

#define enx_for_each_allowance(at, config)                                     \
	for (struct enx_allowance * (at) = (void *)(config)->allowances->data; \
	     (at) &&                                                           \
	     (at) < &g_array_index((config)->allowances, struct enx_allowance, \
				   (config)->allowances->len);                 \
	     (at)++)

static inline bool enx_config_needs_module(const struct enx_config *config)
{
	return config->require_kernel || config->require_full;
}

/* Whether the operator has said that a weaker back end will do. */
static inline bool enx_config_accepts_no_module(const struct enx_config *config)
{
	return config->backend > ENX_BACKEND_MODULE ||
	       (config->require_user && !enx_config_needs_module(config));
}

/* NULL, or why the settings can never be met together. */
const char *enx_config_conflict(const struct enx_config *config);

void enx_config_init(struct enx_config *config);
/* NULL, or what is wrong and what is expected. */
const char *enx_config_set(struct enx_config *config, const char *key,
			   const char *value);
/* The same from a command line, where a list's value takes the old one's place.
 */
const char *enx_config_replace(struct enx_config *config, const char *key,
			       const char *value);
/* NULL, or why a settings file cannot hold the path. */
const char *enx_config_vet_path(const char *path);
/* A key or a value as it was typed, in the form that those take. */
char *enx_config_key(const char *typed);
char *enx_config_value(const char *typed);
const char *enx_config_allow(struct enx_config *config, const char *id,
			     const char *file);

/* Each check in `checks` after `sign`, with commas between. */
char *enx_config_name_checks(uint32_t checks, const char *sign);
/* The checks that it drops and adds, as ENX_CHECKS takes them. */
char *enx_config_name_changes(const struct enx_config *config);
const char *enx_config_name_errno(const struct enx_config *config);
const char *enx_config_name_backend(enum enx_backend_kind backend);
const char *enx_config_name_types(enum enx_types types);
const char *enx_config_name_children(enum enx_children children);
/* Each once, in the file's order. */
char **enx_config_allowed_ids(const struct enx_config *config);

/* What enx records of a file, or NULL if it cannot be read. */
char *enx_config_stamp(const char *path);
/* The stamp's path if that file has changed or gone, or NULL. */
char *enx_config_changed_file(const char *stamp);
bool enx_config_has_lapsed(const struct enx_config *config, const char *id);

#endif
