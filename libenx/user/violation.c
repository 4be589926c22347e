// SPDX-License-Identifier: MIT
#include "violation.h"

#include "core/calls/call-names.h"
#include "libenx/backend/own-report.h"
#include "libenx/base/hints.h"
#include "libenx/base/sys.h"
#include "libenx/config/settings.h"
#include "libenx/report/finding.h"
#include "libenx/report/report.h"
#include "libenx/intercept/state.h"

static const char *name_call(struct enx_text *text, uint64_t number)
{
	bool x32 = number & __X32_SYSCALL_BIT;

	if (number >> 32 == ENX_CALL_32_BIT)
		enx_text_add(text, "i386:");
	else if (x32)
		enx_text_add(text, "x32:");
	else if (enx_call_name(number))
		return enx_call_name(number);
	enx_text_number(text, (uint32_t)number & ~__X32_SYSCALL_BIT, 10);
	return text->start;
}

static __attribute__((noinline)) void report(const struct enx_user_call *call,
					     uint32_t check, const char *reason,
					     const char *action)
{
	char line[ENX_LINE_SIZE], number[24];
	struct enx_text text = enx_text_in(line, sizeof(line) - 1),
			name = enx_text_in(number, sizeof(number));
	struct enx_report_head head = { .check = check,
					.action = action,
					.syscall = name_call(
						&name, call->regs[ENX_RAX]) };
	uint64_t site = call->regs[ENX_RIP];

	if (!enx_own_report_begin(&text, head,
				  site + (call->number << 48) + check))
		return;
	enx_text_add(&text, "reason=");
	enx_text_add(&text, reason);
	enx_text_add(&text, " frame=");
	enx_finding_add_frame(&text, site);
	enx_text_add(&text, " frames=");
	enx_finding_add_frame(&text, site);
	enx_own_report_end(&text);
}

/* The program's own filter might kill for a report, which only a violation may.
 */
static void report_and_live(const struct enx_user_call *call, uint32_t check,
			    const char *reason, const char *action)
{
	if (!enx_is_sandboxed())
		report(call, check, reason, action);
}

void enx_user_violation(const struct enx_user_call *call, uint32_t check,
			const char *reason)
{
	if (!(enx_settings()->checks & check))
		return;
	if (enx_settings()->audit & check) {
		report_and_live(call, check, reason, "audit");
		return;
	}
	enx_sys_block(UINT64_MAX);
	report(call, check, reason, "kill");
	enx_report_die();
}

uint32_t enx_user_removal(const struct enx_user_call *call)
{
	if (!enx_user_policy.error ||
	    enx_settings()->audit & ENX_CHECK_ALLOWLIST) {
		enx_user_violation(call, ENX_CHECK_ALLOWLIST, "removed");
		return 0;
	}
	report_and_live(call, ENX_CHECK_ALLOWLIST, "removed", "errno");
	return enx_user_policy.error;
}
