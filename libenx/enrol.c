// SPDX-License-Identifier: MIT
#include "enrol.h"

#include <link.h>

#include "gate.h"
#include "message.h"
#include "objects.h"
#include "policy.h"
#include "report.h"
#include "tables.h"

/* Hidden, as many programs export an `_end` of their own. */
#pragma GCC visibility push(hidden)
extern const char __ehdr_start[], _end[]; /* NOLINT: the linker's names */
#pragma GCC visibility pop

static const char *explain(long result)
{
	switch (result) {
	case -EEXIST:
		return "it is enrolled already";
	case -EPERM:
		return "the kernel module refuses PID 1";
	case -EBUSY:
		return "it has started threads already";
	case -EPROTO:
		return "the kernel module is from another release";
	case -EINVAL:
		return "libenx.so or glibc is not in a real file";
	case -E2BIG:
		return "it has too many mappings";
	case -ENOSYS:
		return "the kernel module cannot cancel calls on this kernel";
	default:
		return result < 0 ?
			       "the kernel module is out of memory" :
			       "the kernel module is not loaded; see enx doctor";
	}
}

void enx_enrol(uint64_t in_libc)
{
	const struct enx_settings *settings = &enx_tables.settings;
	struct enx_enrolment enrolment = {
		.version = ENX_ABI_VERSION,
		.flags = settings->jit ? ENX_ENROL_JIT : 0,
		.checks = settings->checks,
		.audit = settings->audit,
		.entry_sp = enx_tables.space.entry_sp,
		.gate = (uint64_t)enx_gate_sent_back,
		.touch = (uint64_t)enx_gate_touch,
		.echo = (uint64_t)enx_report_echo,
		.authorise_site = (uint64_t)enx_gate_authorised,
		.update_site = (uint64_t)enx_objects_updating,
		.raw_site = (uint64_t)enx_sys_site,
		.echo_sp = enx_report_echo_sp(),
		.libc = in_libc,
		.loader = enx_tables.namespaces->base.r_brk,
	};
	long result = enx_request(ENX_OP_ENROL, &enrolment, sizeof(enrolment));

	/* The first release of the module refuses the checks that it lacks. */
	if (result == -EINVAL) {
		enrolment.checks &= ENX_CHECKS_BASIC;
		enrolment.audit &= ENX_CHECKS_BASIC;
		result = enx_request(ENX_OP_ENROL, &enrolment,
				     sizeof(enrolment));
	}
	enx_tables.status.enrolled = !result;
	if (!result)
		enx_policy_start();
	if (result && settings->require_kernel) {
		enx_message("ENX_REQUIRE=kernel stops", enx_tables.program,
			    explain(result));
		enx_message_exit();
	}
	/* Kernels before 5.14 and emulators give ENOSYS with no module. */
	if (result < 0 && result != -ENOSYS)
		enx_message("reduced protection for", enx_tables.program,
			    explain(result));
}

void enx_enrol_commit(void)
{
	if (!enx_tables.status.enrolled)
		return;
	if (!enx_tables_seal(__ehdr_start, _end - __ehdr_start)) {
		enx_message("cannot protect", enx_tables.program,
			    explain(-ENOMEM));
		enx_message_exit();
	}
	enx_request(ENX_OP_COMMIT, enx_tables.status.objects,
		    enx_tables.status.mapless);
}
