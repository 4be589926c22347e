// SPDX-License-Identifier: MIT
#include "census.h"

#include <unistd.h>

#include "cause.h"
#include "tools/common/message.h"
#include "tools/enx/base/places.h"

/* Between exec and the library's start, a process looks unprotected. */
#define YOUNG_SECONDS 5
#define RETRIES 25
#define RETRY_MICROSECONDS 200000

static int by_start(const void *left, const void *right)
{
	const struct enx_task *a = left, *b = right;

	return a->started == b->started ? a->pid - b->pid :
	       a->started < b->started	? -1 :
					  1;
}

static bool gather(const struct enx_service *service, GArray *members)
{
	g_autoptr(GArray) pids = enx_task_list(service->cgroup);
	bool listed = false;

	/* PAM can move the main process to a session's cgroup. */
	for (guint i = 0; i < pids->len; i++)
		listed |= g_array_index(pids, pid_t, i) == service->main;
	if (service->main && !listed)
		g_array_append_val(pids, service->main);

	for (guint i = 0; i < pids->len; i++) {
		pid_t pid = g_array_index(pids, pid_t, i);
		struct enx_member member = { 0 };
		const char *error = enx_process_ask(pid, &member.protection);

		if (!enx_task_read(pid, &member.task))
			continue;
		if (error && !member.task.exe && geteuid()) {
			enx_complain(service->name, "process %d: %s", pid,
				     error);
			return false;
		}
		g_array_append_val(members, member);
	}
	g_array_sort(members, by_start);
	return true;
}

static const struct enx_member *find(const struct enx_census *census, pid_t pid)
{
	enx_for_each_member(member, census)
		if (member->task.pid == pid)
			return member;
	return NULL;
}

/*
 * The main process, later ones that run its program, and what a script among
 * them starts. Older ones are left over from an earlier run, as ssh's sessions
 * are. With no main process, each that has no parent in the service is one.
 */
static bool is_daemon(const struct enx_census *census,
		      const struct enx_member *main,
		      const struct enx_task *task)
{
	const struct enx_member *parent = find(census, task->parent);

	if (main ? task == &main->task : !parent)
		return true;
	if (main && task->started >= main->task.started &&
	    !g_strcmp0(task->exe, main->task.exe))
		return true;
	if (!parent || !parent->daemon)
		return false;
	return !g_strcmp0(task->exe, parent->task.exe) ||
	       (parent->protection.children != ENX_CHILDREN_NONE &&
		enx_task_runs_script(parent->task.pid));
}

/* Not enx's own tools, nor what an earlier run or a user's session has left. */
static bool is_helper(const struct enx_service *service,
		      const struct enx_census *census,
		      const struct enx_task *task)
{
	const struct enx_member *parent = find(census, task->parent);
	const struct enx_protection *daemon = &census->first->protection;
	uint64_t start =
		service->started * sysconf(_SC_CLK_TCK) / G_USEC_PER_SEC;

	if (!daemon->active || daemon->children == ENX_CHILDREN_NONE ||
	    task->started < start ||
	    (parent && !parent->daemon && !parent->helper) ||
	    !g_strcmp0(task->exe, enx_place_analyser()) ||
	    !g_strcmp0(task->exe, enx_place_self()))
		return false;
	return daemon->children == ENX_CHILDREN_ALL ||
	       !enx_task_is_session(task, &census->first->task);
}

static void explain(const struct enx_census *census, struct enx_member *member)
{
	const struct enx_member *parent = find(census, member->task.parent);
	const struct enx_task *starter = parent ? &parent->task : NULL;

	if (member->daemon)
		member->cause = enx_cause_in_loader(&member->task, starter);
	else
		member->cause = enx_cause_for_helper(
			&member->task, starter,
			census->first->protection.children);
	if (!member->cause && enx_task_age(&member->task) >= YOUNG_SECONDS)
		member->cause = enx_cause_unknown;
}

unsigned int enx_member_reasons(const struct enx_member *member)
{
	if (member->helper && member->cause)
		return ENX_RELAXED(UNPROTECTED_HELPER);
	return member->daemon || member->helper ?
		       enx_process_reasons(&member->protection) :
		       0;
}

static void assign_roles(const struct enx_service *service,
			 struct enx_census *census)
{
	const struct enx_member *main = find(census, service->main);

	enx_for_each_member(member, census) {
		member->daemon = is_daemon(census, main, &member->task);
		if (member->daemon &&
		    (!census->first || (census->first->protection.program &&
					!member->protection.program)))
			census->first = member;
	}
	enx_for_each_member(member, census)
		member->helper = census->first && !member->daemon &&
				 is_helper(service, census, &member->task);
}

/* A new process has yet to start the library, or to list what it is loading. */
static bool is_settling(const struct enx_member *member)
{
	if (!member->protection.active)
		return member->daemon && !member->cause;
	return member->protection.in_force & ENX_RELAXED(UNLISTED_CODE) &&
	       enx_task_age(&member->task) < YOUNG_SECONDS;
}

/* True if it may look better in a moment. */
static bool judge(const struct enx_service *service, struct enx_census *census)
{
	bool young = false, exposed = false;

	if (service->active)
		assign_roles(service, census);
	enx_for_each_member(member, census) {
		const struct enx_protection *protection = &member->protection;

		if (!member->daemon && !member->helper)
			continue;
		if (!protection->active)
			explain(census, member);
		census->reasons |= enx_member_reasons(member);
		census->starting |= protection->active && !protection->objects;
		census->unprotected += member->cause ||
				       (member->daemon && !protection->active);
		exposed |= member->daemon && !protection->active;
		young |= is_settling(member);
	}
	if (!census->first)
		census->state = service->failed ? ENX_FAILED : ENX_STOPPED;
	else if (exposed)
		census->state = ENX_UNPROTECTED;
	else
		census->state = census->reasons ? ENX_REDUCED : ENX_FULL;
	return young;
}

bool enx_census_take(const struct enx_service *service,
		     struct enx_census *census)
{
	for (int tries = RETRIES;; tries--) {
		*census = (struct enx_census){
			.members = g_array_new(false, false,
					       sizeof(struct enx_member))
		};
		if (!gather(service, census->members))
			return false;
		if (!judge(service, census) || !tries)
			return true;
		g_array_unref(census->members);
		g_usleep(RETRY_MICROSECONDS);
	}
}
