// SPDX-License-Identifier: MIT
#include "violation.h"

#include <enx/exemptions.h>

#include "core/calls/call-names.h"
#include "libenx/backend/own-report.h"
#include "libenx/base/hints.h"
#include "libenx/base/sys.h"
#include "libenx/config/learning.h"
#include "libenx/config/profile.h"
#include "libenx/config/settings.h"
#include "libenx/objects/list.h"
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

struct finding {
	uint32_t check;
	const char *reason;
	uint64_t id; /* or 0 */
	const char *cure; /* or NULL, for the exemption */
};

static void add_site(struct enx_text *text, const struct enx_user_call *call,
		     const char *reason)
{
	enx_text_add(text, "reason=");
	enx_text_add(text, reason);
	enx_text_add(text, " frame=");
	enx_finding_add_frame(text, call->regs[ENX_RIP]);
}

static __attribute__((noinline)) void report(const struct enx_user_call *call,
					     const struct finding *finding,
					     const char *action)
{
	char line[ENX_LINE_SIZE], number[24];
	struct enx_text text = enx_text_in(line, sizeof(line) - 1),
			name = enx_text_in(number, sizeof(number));
	struct enx_report_head head = { .check = finding->check,
					.action = action,
					.syscall = name_call(
						&name, call->regs[ENX_RAX]) };
	uint64_t site = call->regs[ENX_RIP];

	if (!enx_own_report_begin(&text, head,
				  site + (call->number << 48) + finding->check))
		return;
	add_site(&text, call, finding->reason);
	enx_report_add_cure(&text, finding->id, false, finding->cure);
	if (finding->cure && enx_text_after(finding->cure, ENX_CURE_REMOVED))
		enx_text_add(&text, head.syscall);
	enx_text_add(&text, " frames=");
	enx_finding_add_frame(&text, site);
	enx_own_report_end(&text);
}

/* The program's own filter might kill for a report, which only a violation may.
 */
static void report_and_live(const struct enx_user_call *call,
			    const struct finding *finding, const char *action)
{
	if (!enx_is_sandboxed())
		report(call, finding, action);
}

static void refuse(const struct enx_user_call *call,
		   const struct finding *finding)
{
	if (enx_settings()->audit & finding->check) {
		report_and_live(call, finding, "audit");
		return;
	}
	enx_sys_block(UINT64_MAX);
	report(call, finding, "kill");
	enx_report_die();
}

static __attribute__((noinline)) bool learn(const struct enx_user_call *call,
					    const struct finding *finding)
{
	char what[128];
	struct enx_text text = enx_text_in(what, sizeof(what));

	add_site(&text, call, finding->reason);
	return enx_learn_call(finding->check, finding->id, what);
}

/* True if it is exempt. */
static bool judge(struct enx_user_call *call, const struct finding *finding,
		  enum enx_relaxation relaxation)
{
	if (!(enx_settings()->checks & finding->check))
		return false;
	if (enx_is_exempt(finding->id) ||
	    (enx_is_learning() && learn(call, finding))) {
		enx_user_relax(call, relaxation);
		return true;
	}
	refuse(call, finding);
	return false;
}

void enx_user_violation(struct enx_user_call *call, uint32_t check,
			const char *reason)
{
	uint64_t site = call->regs[ENX_RIP];
	const struct enx_object *object =
		enx_space_find(enx_objects_space(), site);
	struct enx_loaded loaded =
		object ? enx_objects_name(object) : (struct enx_loaded){ 0 };
	bool is_32_bit = call->regs[ENX_RAX] >> 32 == ENX_CALL_32_BIT;
	uint64_t id = enx_exemption_of_call(
		reason, call->number | (is_32_bit ? ENX_DETAIL_32_BIT : 0),
		object ? &loaded : NULL, site);

	judge(call, &(struct finding){ check, reason, id, NULL },
	      ENX_RELAX_ALLOWED_SITE);
}

bool enx_user_violation_of_code(struct enx_user_call *call, uint32_t check,
				const char *reason, uint64_t id)
{
	return judge(call, &(struct finding){ check, reason, id, NULL },
		     ENX_RELAX_ALLOWED_CODE);
}

void enx_user_refuse(const struct enx_user_call *call, uint32_t check,
		     const char *reason, const char *cure)
{
	if (enx_settings()->checks & check)
		refuse(call, &(struct finding){ check, reason, 0, cure });
}

uint32_t enx_user_removal(const struct enx_user_call *call)
{
	static const struct finding removed = { ENX_CHECK_ALLOWLIST, "removed",
						0, ENX_CURE_REMOVED };

	if (!enx_user_policy.error ||
	    enx_settings()->audit & ENX_CHECK_ALLOWLIST) {
		refuse(call, &removed);
		return 0;
	}
	report_and_live(call, &removed, "errno");
	return enx_user_policy.error;
}
