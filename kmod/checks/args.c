// SPDX-License-Identifier: GPL-2.0-only
#include "args.h"

#include "kmod/report/log.h"
#include "kmod/state/programs.h"

static noinline void refuse(struct enx_thread *thread, const char *path,
			    bool only_report)
{
	const struct enx_call call = { .thread = thread,
				       .process = thread->process };
	struct enx_finding finding = { .check = ENX_CHECK_ARGS,
				       .number = __NR_execve,
				       .fatal = !only_report };

	enx_describe_program(&finding, path);
	enx_log_violation(&call, &finding);
	if (finding.fatal)
		send_sig(SIGKILL, current, 1);
}

/*
 * The path is judged once the kernel has its own copy, and has found a program
 * there. So no thread can swap it, and a search of PATH is no violation.
 */
bool enx_args_check_program(struct enx_thread *thread, const char *path)
{
	const struct enx_programs *programs =
		READ_ONCE(thread->process->programs);
	bool spared;

	if (!programs || enx_programs_have(programs, path))
		return true;
	spared = programs->only_report ||
		 enx_process_is_switched(thread->process);
	refuse(thread, path, spared);
	return spared;
}
