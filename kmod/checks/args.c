// SPDX-License-Identifier: GPL-2.0-only
/*
 * A path is judged once the kernel has its own copy, and has found a program
 * there. So no thread can swap it, and a search of PATH is no violation.
 */
#include "args.h"

#include "kmod/report/log.h"

struct enx_programs {
	refcount_t references;
	u32 size;
	bool only_report;
	char paths[];
};

int enx_programs_set(struct enx_process *process, u64 address, u64 size,
		     bool only_report)
{
	struct enx_programs *programs;
	int error = 0;

	if (size > ENX_MAX_PROGRAMS)
		return -E2BIG;
	programs = enx_alloc(struct_size(programs, paths, size));
	if (!programs)
		return -ENOMEM;
	refcount_set(&programs->references, 1);
	programs->size = size;
	programs->only_report = only_report;
	if (!enx_user_read(programs->paths, address, size))
		error = -EFAULT;
	else if (size && programs->paths[size - 1])
		error = -EINVAL;
	else if (cmpxchg(&process->programs, NULL, programs))
		error = -EEXIST;
	if (error)
		kfree(programs);
	return error;
}

struct enx_programs *enx_programs_get(const struct enx_process *process)
{
	struct enx_programs *programs = READ_ONCE(process->programs);

	if (programs)
		refcount_inc(&programs->references);
	return programs;
}

void enx_programs_put(struct enx_programs *programs)
{
	if (programs && refcount_dec_and_test(&programs->references))
		kfree(programs);
}

static bool is_listed(const struct enx_programs *programs, const char *path)
{
	for (u32 at = 0; at < programs->size;
	     at += strlen(programs->paths + at) + 1)
		if (!strcmp(programs->paths + at, path))
			return true;
	return false;
}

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

void enx_programs_check(struct enx_thread *thread, const char *path)
{
	const struct enx_programs *programs =
		READ_ONCE(thread->process->programs);

	if (programs && !is_listed(programs, path))
		refuse(thread, path, programs->only_report);
}
