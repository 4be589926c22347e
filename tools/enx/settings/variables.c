// SPDX-License-Identifier: MIT
#include "variables.h"

#include <string.h>

#include "programs.h"

static const char *read_ids(struct enx_config *config, const char *list)
{
	g_auto(GStrv) ids = g_strsplit_set(list, ", \t", 0);
	const char *fault = NULL;

	for (char **id = ids; *id && !fault; id++)
		fault = **id ? enx_config_allow(config, *id, "") : NULL;
	return fault;
}

static const char *read_value(struct enx_config *config, const char *key,
			      const char *value)
{
	if (!strcmp(key, "allow"))
		return read_ids(config, value);
	if (!strcmp(key, "programs"))
		return enx_programs_read_variable(config, value);
	if (strcmp(key, "require-kernel") != 0)
		return enx_config_set(config, key, value);
	config->require_kernel = !g_ascii_strcasecmp(value, "kernel");
	config->require_full = !g_ascii_strcasecmp(value, "full");
	config->require_user = !g_ascii_strcasecmp(value, "user");
	return enx_config_needs_module(config) || config->require_user ?
		       NULL :
		       ENX_UNKNOWN_REQUIREMENT;
}

char *enx_variables_read(char **environment, struct enx_config *config)
{
	static const char *const keys[][2] = {
		{ "ENX_MODE", "mode" },
		{ "ENX_JIT", "jit" },
		{ "ENX_SWITCH_STACKS", "switch-stacks" },
		{ "ENX_CHECKS", "checks" },
		{ "ENX_AUDIT", "audit" },
		{ "ENX_CHILDREN", "children" },
		{ "ENX_REQUIRE", "require-kernel" },
		{ "ENX_ALLOW", "allow" },
		{ "ENX_SYSCALLS", "syscalls" },
		{ "ENX_ERRNO", "errno" },
		{ "ENX_MTD", "mtd" },
		{ "ENX_PROFILE", "profile" },
		{ "ENX_BACKEND", "backend" },
		{ "ENX_NO_NEW_PRIVS", "no-new-privs" },
		{ "ENX_ALIGN_IDS", "align-ids" },
		{ "ENX_TYPES", "types" },
		{ "ENX_PER_PROGRAM", "programs" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
		g_autofree char *value = g_strdup(
			g_environ_getenv(environment, keys[i][0]) ?: "");
		const char *fault =
			*g_strstrip(value) ?
				read_value(config, keys[i][1], value) :
				NULL;

		if (fault)
			return g_strdup_printf("%s=%.64s: %s", keys[i][0],
					       value, fault);
	}
	return NULL;
}
