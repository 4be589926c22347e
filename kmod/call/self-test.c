// SPDX-License-Identifier: GPL-2.0-only
/*
 * Only user space can make a system call, so the trial is the next one that the
 * module's loader makes. It is cancelled, seen not to have run, and replayed.
 * Nothing can enrol until then.
 */
#include "self-test.h"

#include <linux/workqueue.h>

#include "call.h"
#include "kmod/base/tracepoints.h"

#define UNTOUCHED (-MAX_ERRNO) /* no call returns this */

static struct task_struct *loader;
/* Only the loader's own probes use these two. */
static bool cancelled;
static unsigned long cancelled_call;
static bool proven;

static void end_trial(struct work_struct *work);
static DECLARE_WORK(ending, end_trial);

static void on_entry(void *unused, struct pt_regs *regs, long number)
{
	if (current != READ_ONCE(loader))
		return;
	cancelled = true;
	cancelled_call = regs->orig_ax;
	enx_call_answer(regs, UNTOUCHED);
}

static void on_return(void *unused, struct pt_regs *regs, long result)
{
	if (current != READ_ONCE(loader) || !cancelled)
		return;
	WRITE_ONCE(loader, NULL);
	regs->orig_ax = cancelled_call;
	if (result == UNTOUCHED) {
		enx_call_replay(regs);
		WRITE_ONCE(proven, true);
		pr_info("enx: the veto works; processes may enrol\n");
	} else {
		pr_err("enx: this kernel ignores the veto, so no process may enrol\n");
	}
	schedule_work(&ending);
}

static struct enx_probe probes[] = {
	{ .name = "sys_exit", .function = on_return },
	{ .name = "sys_enter", .function = on_entry },
};

static void end_trial(struct work_struct *work)
{
	static bool ended;

	if (!ended)
		enx_tracepoints_detach(probes, ARRAY_SIZE(probes));
	ended = true;
}

int enx_self_test_start(void)
{
	loader = current;
	return enx_tracepoints_attach(probes, ARRAY_SIZE(probes));
}

/*
 * The loader may have died before its next call. A work item never overlaps
 * itself.
 */
void enx_self_test_stop(void)
{
	schedule_work(&ending);
	flush_work(&ending);
	cancel_work_sync(&ending);
}

bool enx_self_test_has_passed(void)
{
	return READ_ONCE(proven);
}
