// SPDX-License-Identifier: GPL-2.0-only
#include "violation.h"

#include "stderr-copy.h"
#include "log.h"

/*
 * Repeats stay off standard error, except for a kill outside a service. In a
 * service it may be the journal, which has the kernel's line already.
 */
static bool goes_to_stderr(const struct enx_call *call,
			   const struct enx_finding *finding)
{
	return (finding->fatal && !*call->process->image.unit) ||
	       !enx_log_is_repeat(call, finding);
}

static enum enx_outcome report(struct enx_call *call,
			       struct enx_finding *finding)
{
	int error;

	if (!(call->setup->checks & finding->check) ||
	    call->reported & finding->step)
		return ENX_PASS;
	finding->fatal = !(call->setup->audit & finding->check) &&
			 !finding->fails && !finding->spared;
	error = goes_to_stderr(call, finding) ?
			enx_stderr_copy_reserve(call, finding->fatal) :
			-EALREADY;
	if (error == -EAGAIN)
		return enx_call_replay(call->regs);
	enx_log_violation(call, finding);
	if (!finding->fatal) {
		call->reported |= finding->step;
		call->thread->reported =
			(struct enx_reported){ call->regs->ip, call->regs->sp,
					       call->number, call->reported };
	}
	if (!error)
		return enx_stderr_copy_begin(call, finding);
	return finding->fatal ? enx_call_kill(call->regs) : ENX_PASS;
}

enum enx_outcome enx_violation(struct enx_call *call, enum enx_step step,
			       u32 check, const char *reason)
{
	struct enx_finding finding = { .step = step,
				       .check = check,
				       .number = call->number };

	enx_describe_site(&finding, reason, call->regs->ip);
	return report(call, &finding);
}

enum enx_outcome enx_violation_of_order(struct enx_call *call, u32 state)
{
	struct enx_finding finding = { .step = ENX_STEP_FLOW,
				       .check = ENX_CHECK_FLOW,
				       .number = call->number };

	enx_describe_order(&finding, state, call->regs->ip);
	return report(call, &finding);
}

enum enx_outcome enx_violation_of_removal(struct enx_call *call, int error)
{
	struct enx_finding finding = { .step = ENX_STEP_TABLE,
				       .check = ENX_CHECK_ALLOWLIST,
				       .number = call->number };
	enum enx_outcome outcome;

	finding.fails = error && !(call->setup->audit & finding.check);
	enx_describe_site(&finding, "removed", call->regs->ip);
	outcome = report(call, &finding);
	return !outcome && finding.fails ? enx_call_answer(call->regs, -error) :
					   outcome;
}

enum enx_outcome enx_violation_of_walk(struct enx_call *call, u32 number,
				       u64 text, u32 report_size)
{
	u8 check = report_size >> 16;
	struct enx_finding finding = {
		.step = ENX_STEP_GUARD,
		.check = is_power_of_2(check) && check & (ENX_CHECK_CALLTYPE |
							  ENX_CHECK_ARGS |
							  ENX_CHECK_MTD) ?
				 check :
				 ENX_CHECK_STACK,
		.number = number,
		.spared = report_size & ENX_REPORT_ONLY
	};

	if (!enx_describe_walk(&finding, text, (u16)report_size))
		enx_describe_site(&finding, "unreported", call->regs->ip);
	return report(call, &finding);
}
