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

/* Each holds the largest answer and the deepest walk, with room to spare. */
static char gate_stacks[ENX_MAX_GATE_STACKS][4 * ENX_PAGE]
	__attribute__((aligned(ENX_PAGE)));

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

static _Noreturn void refuse(const char *why)
{
	enx_message(enx_tables.settings.require_full ?
			    "ENX_REQUIRE=full stops" :
			    "ENX_REQUIRE=kernel stops",
		    enx_tables.program, why);
	enx_message_exit();
}

/* An older module does not know the request. */
static void extend(void)
{
	const struct enx_settings *settings = &enx_tables.settings;
	const struct enx_extension extension = {
		.flags = settings->require_full ? ENX_EXTEND_REQUIRE_FULL : 0,
		.stack_count = ENX_MAX_GATE_STACKS,
		.stacks = (uint64_t)gate_stacks,
		.stack_size = sizeof(*gate_stacks),
		.retry = (uint64_t)enx_gate_retry,
		/* Without nonces, or before start-up, a wrapper sets it. */
		.sandbox_flag = enx_needs_nonces() && !enx_is_sandboxed() ?
					(uint64_t)&enx_hints.sandboxed :
					0,
	};
	long result = enx_request(ENX_OP_EXTEND, &extension, sizeof(extension));

	enx_tables.extended = !result;
	if (result == -EOPNOTSUPP && settings->require_full)
		refuse("the kernel module is from an earlier release; reboot");
	if (result && result != -EOPNOTSUPP) {
		enx_message("cannot protect", enx_tables.program,
			    explain(result));
		enx_message_exit();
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
	const char *reduced = enx_settings_reduce(
		settings->jit, settings->checks, settings->audit);
	long result;

	if (settings->require_full && reduced)
		refuse(reduced);
	result = enx_request(ENX_OP_ENROL, &enrolment, sizeof(enrolment));
	/* The first release of the module refuses the checks that it lacks. */
	if (result == -EINVAL) {
		enrolment.checks &= ENX_CHECKS_BASIC;
		enrolment.audit &= ENX_CHECKS_BASIC;
		result = enx_request(ENX_OP_ENROL, &enrolment,
				     sizeof(enrolment));
	}
	enx_tables.status.enrolled = !result;
	if (!result) {
		extend();
		enx_policy_start();
	} else if (settings->require_kernel) {
		refuse(explain(result));
	}
	/* Kernels before 5.14 and emulators give ENOSYS with no module. */
	if (result < 0 && result != -ENOSYS)
		enx_message("reduced protection for", enx_tables.program,
			    explain(result));
}

bool enx_enrol_commit(void)
{
	return enx_tables_seal(__ehdr_start, _end - __ehdr_start) &&
	       enx_objects_commit(false);
}
