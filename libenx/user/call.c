// SPDX-License-Identifier: MIT
#include "call.h"

#include <asm/prctl.h>

#include <enx/guarded.h>

#include "libenx/intercept/entries.h"
#include "libenx/intercept/filter.h"
#include "libenx/base/gate-stacks.h"
#include "libenx/base/hints.h"
#include "libenx/base/sys.h"
#include "libenx/config/settings.h"
#include "libenx/gate/verdict.h"
#include "libenx/glibc/cancel.h"
#include "libenx/objects/list.h"
#include "libenx/report/relaxed.h"
#include "libenx/report/report.h"
#include "memory.h"
#include "own-dispatch.h"
#include "signals.h"
#include "sites.h"
#include "tasks.h"
#include "uprobes.h"
#include "violation.h"

static void (*update)(bool opened) ENX_FIXED;

static bool is_about_signals(uint32_t number)
{
	return enx_user.layers & ENX_LAYER_DISPATCH &&
	       (number == __NR_rt_sigaction || number == __NR_rt_sigprocmask);
}

bool enx_user_must_see(uint32_t number)
{
	return enx_calls_hold(&enx_user.guarded, number) ||
	       enx_user_memory_watches(number) || number == __NR_rt_sigaction ||
	       number == __NR_rt_sigprocmask || number == __NR_rt_sigreturn ||
	       number == __NR_prctl || number == __NR_arch_prctl;
}

static bool is_guarded(const struct enx_user_call *call)
{
	uint32_t option = call->arguments[0];

	if (call->number == __NR_prctl)
		return option == PR_SET_SECCOMP || option == PR_SET_MM;
	return enx_calls_hold(&enx_user.guarded, call->number);
}

static __attribute__((noinline)) void walk(struct enx_user_call *call)
{
	struct enx_walk walk = {
		.space = enx_objects_space(),
		.regs = call->regs,
		.sandboxed = enx_is_sandboxed(),
		.unlisted = enx_user_has_loaded() ? ENX_UNLISTED_SOME :
						    ENX_UNLISTED_NONE,
		.rerouted =
			__atomic_load_n(&enx_user_rerouted, __ATOMIC_RELAXED),
		.ignored = enx_faults()->ignored,
		.stack = enx_check_stack_extent(call->regs[ENX_RSP]),
	};

	if (enx_verdict(&walk, enx_check_args_of_call(call->number)) ==
	    ENX_FAILED)
		enx_report_violation(&walk, (int)call->number);
	else
		call->relaxed |= walk.relaxed;
	if (call->number == __NR_execve)
		enx_check_args_exec(&walk, AT_FDCWD,
				    (const char *)call->arguments[0]);
	else if (call->number == __NR_execveat)
		enx_check_args_exec(&walk, (int)call->arguments[0],
				    (const char *)call->arguments[1]);
}

/* True if the call is none of x86-64's own, and has been dealt with. */
static bool see_foreign(struct enx_user_call *call)
{
	bool is_32_bit = call->regs[ENX_RAX] >> 32 == ENX_CALL_32_BIT;
	uint32_t checks = enx_settings()->checks;

	if (is_32_bit || call->number - __X32_SYSCALL_BIT < ENX_MAP_CALLS) {
		enx_user_violation(call,
				   checks & ENX_CHECK_ORIGIN ?: ENX_CHECK_NONCE,
				   "foreign-entry");
		call->how |= is_32_bit ? ENX_HOW_32_BIT | ENX_HOW_STACKLESS : 0;
		/* Only the check `origin` is off or audits, and the filter
		 * would kill. */
		if (enx_route.has_secret)
			enx_user_answer(call, -ENOSYS);
		return true;
	}
	if (call->number >= ENX_MAP_CALLS)
		enx_user_answer(call, -ENOSYS);
	return call->number >= ENX_MAP_CALLS;
}

static void see_prctl(struct enx_user_call *call)
{
	const uint64_t *argument = call->arguments;
	bool strict = call->number == __NR_seccomp ?
			      !(uint32_t)argument[0] &&
				      !(uint32_t)argument[1] && !argument[2] :
			      (int)argument[0] == PR_SET_SECCOMP &&
				      argument[1] == SECCOMP_MODE_STRICT;
	bool installs = enx_installs_filter((int)call->number, argument[0],
					    argument[1], argument[2]);

	if (call->number == __NR_prctl &&
	    (int)argument[0] == PR_SET_SYSCALL_USER_DISPATCH &&
	    enx_user.layers & ENX_LAYER_DISPATCH)
		enx_user_own_dispatch_set(call);
	if (strict && enx_route.has_secret)
		enx_user_filter_make_strict(call);
	if (installs)
		enx_hints_see_call(__NR_seccomp, SECCOMP_SET_MODE_STRICT, 0, 0);
}

/* The GS base holds the secret. Asking for the FS base still tests the pointer.
 */
static void see_arch_prctl(struct enx_user_call *call)
{
	if (!enx_route.has_secret)
		return;
	if ((int)call->arguments[0] == ARCH_SET_GS)
		enx_user_answer(call, call->arguments[1] ? -EPERM : 0);
	if ((int)call->arguments[0] == ARCH_GET_GS) {
		call->arguments[0] = ARCH_GET_FS;
		call->how |= ENX_HOW_FOLLOW_UP;
	}
}

static void adjust(struct enx_user_call *call)
{
	uint32_t number = call->number;

	if (enx_user_memory_watches(number))
		enx_user_memory_before(call);
	else if (is_about_signals(number))
		enx_user_signals_before(call);
	else if (enx_user_makes_task(number))
		enx_user_tasks_before(call);
	else if (number == __NR_prctl || number == __NR_seccomp)
		see_prctl(call);
	else if (number == __NR_arch_prctl)
		see_arch_prctl(call);
	else if (number == __NR_rt_sigreturn)
		call->how |= ENX_HOW_SIGRETURN;
	else if (number == __NR_io_uring_setup)
		enx_user_relax(call, ENX_RELAX_IO_URING);
}

static void judge(struct enx_user_call *call)
{
	if (call->regs[ENX_RIP] == (uint64_t)enx_user_update_site) {
		call->number = __NR_brk;
		walk(call);
		update(true);
		enx_user_answer(call, 0);
		return;
	}
	if (call->regs[ENX_RAX] >> 32 != ENX_CALL_32_BIT &&
	    enx_user_own_dispatch_takes(call)) {
		call->how = ENX_HOW_RAISE;
		return;
	}
	if (see_foreign(call) || enx_user_yield_to_uprobe(call))
		return;
	enx_user_check_site(call);
	if (call->how & ENX_HOW_ANSWERED)
		return;
	if (is_guarded(call) && enx_settings()->checks & ENX_CHECK_NONCE)
		walk(call);
	adjust(call);
}

static void before(struct enx_user_call *call)
{
	static const uint32_t not_cancelled;
	const uint64_t *regs = call->regs;

	call->how = (uint64_t)call - (uint64_t)enx_gate_stacks <
				    ENX_GATE_STACKS_SIZE ?
			    ENX_HOW_OWN_STACK | ENX_HOW_STACKLESS :
			    0;
	call->relaxed = 0;
	call->number = (uint32_t)regs[ENX_RAX];
	for (int i = 0; i < 6; i++)
		call->arguments[i] = regs[enx_argument_register(i, true)];
	call->cancel = regs[ENX_RIP] == enx_user.cancel_site ?
			       *(const uint32_t **)(regs[ENX_RSP] +
						    ENX_CANCEL_FLAG_AT) :
			       &not_cancelled;
	judge(call);
	enx_user_filter_mark(call);
	enx_relaxed_count(call->relaxed);
}

static void after(struct enx_user_call *call)
{
	if (call->number == __NR_mmap)
		enx_user_memory_after(call);
	else if (is_about_signals(call->number))
		enx_user_signals_after(call);
	else if (enx_user_makes_task(call->number))
		enx_user_tasks_after();
	else if (!call->regs[ENX_RAX])
		*(uint64_t *)call->arguments[1] =
			0; /* the GS base, as the program believes */
}

void enx_user_calls_start(const struct enx_client *client)
{
	update = client->update;
	enx_user.before = before;
	enx_user.after = after;
	for (uint32_t number = 0; number <= ENX_LAST_KNOWN_CALL; number++)
		if (enx_guarded_name(number))
			enx_calls_add(&enx_user.guarded, number);
}
