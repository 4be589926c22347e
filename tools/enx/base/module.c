// SPDX-License-Identifier: MIT
#include "module.h"

#include <errno.h>
#include <libkmod.h>
#include <string.h>
#include <unistd.h>

#include <enx/abi.h>

#include "files.h"

bool enx_module_is_loaded(void)
{
	return !access("/proc/enx/counters", F_OK);
}

/* An enrolment of no size enrols nobody. */
bool enx_module_is_ready(void)
{
	return syscall(ENX_REQUEST, 0L, (long)ENX_OP_ENROL, 0L, 0L) < 0 &&
	       errno != ENOSYS;
}

static char *read_attribute(const char *name)
{
	char *text = enx_file_read("/sys/module/enx/%s", name);

	return text ? g_strchomp(text) : NULL;
}

char *enx_module_version(void)
{
	return read_attribute("version");
}

char *enx_module_switch(void)
{
	g_autofree char *line = enx_file_read("/proc/cmdline");
	g_autoptr(GRegex) pattern = g_regex_new(
		"(?<!\\S)(enx\\.enable=([0nNfF]|[oO][fF])\\S*|(module_|modprobe\\.)blacklist=(\\S*,)?enx(,\\S*)?)(?!\\S)",
		G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	return line && g_regex_match(pattern, line, 0, &match) ?
		       g_match_info_fetch(match, 0) :
		       NULL;
}

static void read_facts(struct kmod_module *found, struct enx_module *module)
{
	struct kmod_list *facts = NULL, *fact;

	if (kmod_module_get_info(found, &facts) < 0)
		return;
	module->path = g_strdup(kmod_module_get_path(found));
	kmod_list_foreach(fact, facts)
	{
		const char *key = kmod_module_info_get_key(fact);
		const char *value = kmod_module_info_get_value(fact);

		if (!strcmp(key, "version"))
			module->version = g_strdup(value);
		else if (!strcmp(key, "srcversion"))
			module->source = g_strdup(value);
		else if (!strcmp(key, "signer"))
			module->signer = g_strdup(value);
	}
	kmod_module_info_free_list(facts);
}

bool enx_module_find(const char *release, struct enx_module *module)
{
	g_autofree char *directory =
		release ? g_strconcat("/lib/modules/", release, NULL) : NULL;
	struct kmod_ctx *context =
		kmod_new(directory, (const char *[]){ NULL });
	struct kmod_module *found;

	*module = (struct enx_module){ 0 };
	if (!context)
		return false;
	kmod_set_log_priority(context, 0);
	if (!kmod_module_new_from_name(context, "enx", &found)) {
		read_facts(found, module);
		kmod_module_unref(found);
	}
	kmod_unref(context);
	return module->path;
}

bool enx_module_awaits_reboot(void)
{
	g_autofree char *version = enx_module_version();
	g_autofree char *source = read_attribute("srcversion");
	static struct enx_module installed;

	return enx_module_is_loaded() &&
	       (installed.path || enx_module_find(NULL, &installed)) &&
	       (g_strcmp0(version, installed.version) ||
		g_strcmp0(source, installed.source));
}
