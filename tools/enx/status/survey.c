// SPDX-License-Identifier: MIT
#include "survey.h"

#include <unistd.h>

#include "tools/common/message.h"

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

static const struct enx_member *find(const struct enx_survey *survey, pid_t pid)
{
	enx_for_each_member(member, survey)
		if (member->task.pid == pid)
			return member;
	return NULL;
}

/*
 * The main process, later ones that run its program, and what a script among
 * them starts. Older ones are left over from an earlier run, as ssh's sessions
 * are. With no main process, each that has no parent in the service is one.
 */
static bool is_daemon(const struct enx_survey *survey,
		      const struct enx_member *main,
		      const struct enx_task *task)
{
	const struct enx_member *parent = find(survey, task->parent);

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

/* True if it may look better in a moment. */
static bool judge(const struct enx_service *service, struct enx_survey *survey)
{
	const struct enx_member *main = find(survey, service->main);
	bool young = false;

	survey->state = service->failed ? ENX_FAILED : ENX_STOPPED;
	enx_for_each_member(member, survey) {
		const struct enx_protection *protection = &member->protection;
		enum enx_state state = enx_process_state(protection);

		member->daemon = service->active &&
				 is_daemon(survey, main, &member->task);
		if (!member->daemon)
			continue;
		if (!survey->worst || state > survey->state) {
			survey->worst = member;
			survey->state = state;
		}
		survey->reasons |= enx_process_reasons(protection);
		survey->starting |= protection->active && !protection->objects;
		young |= !protection->active &&
			 enx_task_age(&member->task) < YOUNG_SECONDS;
	}
	return young;
}

bool enx_survey_take(const struct enx_service *service,
		     struct enx_survey *survey)
{
	for (int tries = RETRIES;; tries--) {
		*survey = (struct enx_survey){
			.members = g_array_new(false, false,
					       sizeof(struct enx_member))
		};
		if (!gather(service, survey->members))
			return false;
		if (!judge(service, survey) || !tries)
			return true;
		g_array_unref(survey->members);
		g_usleep(RETRY_MICROSECONDS);
	}
}
