// SPDX-License-Identifier: MIT
#include "cause.h"

#include <elf.h>
#include <string.h>
#include <unistd.h>

#include <enx/settings.h>

#include "tools/enx/base/places.h"
#include "tools/enx/base/program.h"

#define SECURE "it was started with AT_SECURE set, "

const char enx_cause_unknown[] =
	"it did not get LD_PRELOAD, or the loader skipped the library";

static bool had_differing_ids(pid_t pid)
{
	return enx_task_auxiliary(pid, AT_UID) !=
		       enx_task_auxiliary(pid, AT_EUID) ||
	       enx_task_auxiliary(pid, AT_GID) !=
		       enx_task_auxiliary(pid, AT_EGID);
}

const char *enx_cause_in_loader(const struct enx_task *task,
				const struct enx_task *parent)
{
	g_autofree char *exe =
		g_strdup_printf("/proc/%d/exe", enx_task_living(task->pid));
	const char *obstacle =
		access(exe, R_OK) ? NULL : enx_program_obstacle(exe);

	if (obstacle || !enx_task_auxiliary(task->pid, AT_SECURE))
		return obstacle;
	if (!had_differing_ids(task->pid))
		return SECURE
			"as a security module has changed its profile or domain, so the loader dropped the library; use px rather than Px, or allow noatsecure";
	if (parent && !g_strcmp0(task->exe, parent->exe) &&
	    !enx_task_auxiliary(task->pid, AT_EUID))
		return SECURE
			"as its real and effective IDs differed, so the loader dropped the library; set align-ids = yes";
	return SECURE
		"as its real and effective IDs differed, so the loader dropped the library; have its parent make them equal";
}

const char *enx_cause_for_helper(const struct enx_task *task,
				 const struct enx_task *parent,
				 unsigned int children)
{
	g_autofree char *library = g_strdup_printf("/proc/%d/root%s", task->pid,
						   enx_place_library());
	g_auto(GStrv) environment = enx_task_environment(task->pid);
	const char *preload = g_environ_getenv(environment, "LD_PRELOAD");
	const char *cause = enx_cause_in_loader(task, parent);

	if (cause || strstr(preload ?: "", "libenx"))
		return cause;
	if (children != ENX_CHILDREN_HELPERS && children != ENX_CHILDREN_ALL)
		return "its parent has cleared the environment; set children = helpers";
	if (!*environment)
		return NULL;
	if (access(library, F_OK))
		return "it was started in a chroot that lacks the library; copy that in";
	return "its parent is unprotected, or has started it without libc";
}
