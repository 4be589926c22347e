// SPDX-License-Identifier: MIT
#include "report.h"

#include <signal.h>

#include "faults.h"
#include "libenx/backend/backend.h"
#include "libenx/base/hints.h"
#include "libenx/base/sys.h"
#include "site.h"

_Noreturn void enx_report_die(void)
{
	enx_sys(SYS_kill, enx_sys(SYS_getpid), SIGKILL);
	/* A filter can refuse that, and a namespace's PID 1 ignores it. */
	enx_sys(SYS_exit_group, 128 + SIGKILL);
	__builtin_trap();
}

void enx_report_violation(const struct enx_walk *failed, int number)
{
	struct enx_violation violation = {
		.walk = failed,
		.number = number,
		.audit = enx_fault_is_in(enx_faults()->audited, failed->fault),
	};
	uint64_t mask;

	/* The filter might kill for the report, which audit mode never does. */
	if (violation.audit && enx_is_sandboxed())
		return;
	violation.key = failed->fault == ENX_FAULT_UNLISTED_PROGRAM ?
				enx_map_name(failed->program) :
			enx_site_id(failed, failed->fault) ?:
							     failed->last_ip;
	/* That one call is a brk, which filters tend to allow. */
	if (enx_is_sandboxed() && enx_backend_can()->kills_in_report) {
		if (!enx_backend()->report(&violation))
			enx_report_die();
		return;
	}
	mask = enx_sys_block(UINT64_MAX);
	if (!enx_backend()->report(&violation) && !violation.audit)
		enx_report_die();
	enx_sys_block(mask);
}
