// SPDX-License-Identifier: GPL-2.0-only
#include "violation.h"

#include <enx/exemptions.h>

#include "kmod/state/exemptions.h"
#include "kmod/state/objects.h"
#include "stderr-copy.h"
#include "log.h"

static bool is_to_be_learned(const struct enx_call *call,
			     const struct enx_finding *finding)
{
	return finding->id && !finding->fatal &&
	       READ_ONCE(call->process->facts.exempts) & ENX_EXEMPT_LEARNS;
}

/*
 * Repeats stay off standard error, except for a kill outside a service. In a
 * service it may be the journal, which has the kernel's line already.
 */
static bool goes_to_stderr(const struct enx_call *call,
			   const struct enx_finding *finding)
{
	return (finding->fatal && !*call->process->image.unit) ||
	       is_to_be_learned(call, finding) ||
	       !enx_log_is_repeat(call, finding);
}

static enum enx_outcome report(struct enx_call *call,
			       struct enx_finding *finding)
{
	int error;

	if (!(call->setup->checks & finding->check) ||
	    call->reported & finding->step)
		return ENX_PASS;
	finding->fatal =
		!(enx_process_audited(call->process) & finding->check) &&
		!finding->fails && !finding->spared;
	error = goes_to_stderr(call, finding) ?
			enx_stderr_copy_reserve(call, finding->fatal) :
			-EALREADY;
	if (error == -EAGAIN)
		return enx_call_replay(call->regs);
	enx_log_violation(call, finding);
	if (is_to_be_learned(call, finding))
		enx_exemptions_add(call->process, finding->id);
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

static noinline enum enx_outcome refuse_relaxation(struct enx_call *call,
						   enum enx_step step,
						   enum enx_relaxation which)
{
	struct enx_finding finding = { .step = step,
				       .check = enx_relaxation_check(which),
				       .number = call->number,
				       .cure = ENX_CURE_RELAXED };
	char reason[64];

	scnprintf(reason, sizeof(reason), "relaxed relaxation=%s",
		  enx_relaxation_word(which));
	enx_describe_site(&finding, reason, call->regs->ip);
	return report(call, &finding);
}

enum enx_outcome enx_relax(struct enx_call *call, enum enx_step step,
			   enum enx_relaxation which)
{
	call->relaxed |= BIT(which);
	return call->process->image.extension.flags & ENX_EXTEND_REQUIRE_FULL ?
		       refuse_relaxation(call, step, which) :
		       ENX_PASS;
}

static u64 id_of_call(const struct enx_call *call, const char *reason,
		      u64 detail)
{
	u64 site = call->regs->ip;

	return enx_exemption_of_call(
		reason,
		detail | call->number |
			(in_ia32_syscall() ? ENX_DETAIL_32_BIT : 0),
		enx_objects_find(call->process, site - 1), site);
}

static bool is_exempt(const struct enx_call *call, u32 check, u64 id)
{
	return call->setup->checks & check &&
	       enx_exemptions_have(call->process, id);
}

static noinline enum enx_outcome report_site(struct enx_call *call,
					     enum enx_step step, u32 check,
					     const char *reason, u64 id)
{
	struct enx_finding finding = {
		.step = step, .check = check, .number = call->number, .id = id
	};

	enx_describe_site(&finding, reason, call->regs->ip);
	return report(call, &finding);
}

/* The later steps then treat the call as one that has been reported. */
static enum enx_outcome pass_exempt(struct enx_call *call, enum enx_step step)
{
	enum enx_outcome outcome =
		enx_relax(call, step, ENX_RELAX_ALLOWED_SITE);

	call->reported |= step;
	return outcome;
}

enum enx_outcome enx_violation(struct enx_call *call, enum enx_step step,
			       u32 check, const char *reason)
{
	u64 id = id_of_call(call, reason, 0);

	return is_exempt(call, check, id) ?
		       pass_exempt(call, step) :
		       report_site(call, step, check, reason, id);
}

enum enx_outcome enx_violation_of_code(struct enx_call *call,
				       enum enx_step step, u32 check,
				       const char *reason, u64 id)
{
	return is_exempt(call, check, id) ?
		       enx_relax(call, step, ENX_RELAX_ALLOWED_CODE) :
		       report_site(call, step, check, reason, id);
}

enum enx_outcome enx_violation_of_switch(struct enx_call *call,
					 enum enx_step step, const char *reason)
{
	struct enx_finding finding = { .step = step,
				       .check = ENX_CHECK_STACK,
				       .number = call->number,
				       .id = id_of_call(call, reason, 0),
				       .cure = ENX_CURE_SWITCH,
				       .hint = true };

	if (is_exempt(call, finding.check, finding.id))
		return pass_exempt(call, step);
	enx_describe_site(&finding, reason, call->regs->ip);
	return report(call, &finding);
}

enum enx_outcome enx_violation_of_order(struct enx_call *call, u32 state)
{
	struct enx_finding finding = {
		.step = ENX_STEP_FLOW,
		.check = ENX_CHECK_FLOW,
		.number = call->number,
		.id = id_of_call(call, "wrong-order", ENX_DETAIL_AFTER(state)),
	};

	if (is_exempt(call, finding.check, finding.id))
		return pass_exempt(call, finding.step);
	enx_describe_order(&finding, state, call->regs->ip);
	return report(call, &finding);
}

enum enx_outcome enx_violation_of_removal(struct enx_call *call, int error)
{
	struct enx_finding finding = { .step = ENX_STEP_TABLE,
				       .check = ENX_CHECK_ALLOWLIST,
				       .number = call->number };
	enum enx_outcome outcome;

	finding.fails =
		error && !(enx_process_audited(call->process) & finding.check);
	enx_describe_removal(&finding, call->regs->ip);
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
		.spared = report_size & ENX_REPORT_ONLY,
		.cure = "ENX_AUDIT=stack",
	};

	if (!enx_describe_walk(&finding, text, (u16)report_size))
		enx_describe_site(&finding, "unreported", call->regs->ip);
	return report(call, &finding);
}
