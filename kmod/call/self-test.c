// SPDX-License-Identifier: GPL-2.0-only
/*
 * Only user space can make a system call, so the test uses the next call of the
 * process that loaded the module. It is cancelled, seen not to have run, and
 * replayed. No process can enrol until then.
 */
#include "self-test.h"

#include <linux/workqueue.h>

#include "call.h"
#include "kmod/base/tracepoints.h"

#define UNTOUCHED (-MAX_ERRNO) /* no call returns this */

static struct task_struct *loader;
/* These two are used only in the context of `loader`. */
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
		pr_info("enx: the self-test has passed; processes may enrol\n");
	} else {
		pr_err("enx: this kernel does not let a probe cancel a system call, so no process may enrol\n");
	}
	schedule_work(&ending);
}

static struct enx_probe probes[] = {
	ENX_PROBE(sys_exit, on_return),
	ENX_PROBE(sys_enter, on_entry),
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
 * `loader` may have died before its next call, with the probes still attached.
 * They are detached by the work item, which never runs twice at once.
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
