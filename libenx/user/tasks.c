// SPDX-License-Identifier: MIT
#include "tasks.h"

#include <linux/sched.h>

#include <enx/syscall-numbers.h>

#include "arguments.h"
#include "libenx/base/hints.h"
#include "libenx/base/sys.h"
#include "signals.h"
#include "violation.h"

#define NAP_NS 1000000
#define PAUSES_IN_NAP 30000
#define MAX_NAPS 10000

bool enx_user_makes_task(uint32_t number)
{
	return number == __NR_clone || number == __NR_clone3 ||
	       number == __NR_fork || number == __NR_vfork;
}

/* The child finds its registers in a copy of the frame. False if that has no
 * room. */
static bool furnish_stack(struct enx_user_call *call, uint64_t top)
{
	struct enx_user_call *child = (void *)(top - ENX_CALL_FOR_CHILD);

	if (!enx_user_can_read(call, (uint64_t)child, ENX_CALL_FOR_CHILD)) {
		enx_user_answer(call, -EINVAL);
		return false;
	}
	__builtin_memcpy(child, call, ENX_CALL_FOR_CHILD);
	child->regs[ENX_RAX] = 0;
	child->regs[ENX_RSP] = top;
	return true;
}

/* Gives whether the child has a stack of its own. */
static bool see_clone3(struct enx_user_call *call, uint64_t *flags)
{
	struct clone_args *arguments = (void *)call->copy;
	uint64_t size = call->arguments[1];

	if (size < CLONE_ARGS_SIZE_VER0)
		return false;
	if (size > sizeof(call->copy)) {
		enx_user_answer(call, -E2BIG);
		return false;
	}
	if (!enx_user_copy_in(call, call->arguments[0], size))
		return false;
	call->arguments[0] = (uint64_t)arguments;
	*flags = arguments->flags;
	if (!arguments->stack || arguments->stack_size <= ENX_CALL_FOR_CHILD ||
	    !furnish_stack(call, arguments->stack + arguments->stack_size))
		return false;
	arguments->stack_size -= ENX_CALL_FOR_CHILD;
	return true;
}

static bool see_clone(struct enx_user_call *call, uint64_t *flags)
{
	*flags = (uint32_t)call->arguments[0];
	if (!call->arguments[1] || !furnish_stack(call, call->arguments[1]))
		return false;
	call->arguments[1] -= ENX_CALL_FOR_CHILD;
	return true;
}

static bool has_free_gate_stack(void)
{
	for (size_t i = 0; i < ENX_USER_STACKS; i++)
		if (!__atomic_load_n(&enx_user_frame_on(i)->busy,
				     __ATOMIC_RELAXED))
			return true;
	return false;
}

static bool wait_for_gate_stack(void)
{
	for (int naps = 0; naps < MAX_NAPS; naps++) {
		if (has_free_gate_stack())
			return true;
		/* The program's own filter might kill for a call. */
		if (enx_is_sandboxed())
			for (int i = 0; i < PAUSES_IN_NAP; i++)
				__builtin_ia32_pause();
		else
			enx_sys(SYS_ppoll, NULL, 0,
				&(struct timespec){ .tv_nsec = NAP_NS });
	}
	return false;
}

void enx_user_tasks_before(struct enx_user_call *call)
{
	uint64_t flags =
		call->number == __NR_vfork ? CLONE_VM | CLONE_VFORK : 0;
	bool own_stack =
		(call->number == __NR_clone && see_clone(call, &flags)) ||
		(call->number == __NR_clone3 && see_clone3(call, &flags));

	if (flags & CLONE_VM && !own_stack && !(call->how & ENX_HOW_ANSWERED)) {
		/* The child would overwrite a frame on this stack. */
		if (!(call->how & ENX_HOW_OWN_STACK)) {
			if (wait_for_gate_stack())
				call->how = ENX_HOW_RETRY;
			else
				enx_user_answer(call, -EAGAIN);
			return;
		}
		call->how |= ENX_HOW_SHARES_FRAME;
	}
	if (call->how & ENX_HOW_ANSWERED)
		return;
	call->how |= ENX_HOW_STACKLESS | ENX_HOW_CLONES;
	if (flags & CLONE_VM && flags & CLONE_VFORK &&
	    !(flags & CLONE_SIGHAND)) {
		enx_user_count_sharers(1);
		call->how |= ENX_HOW_FOLLOW_UP;
	}
	if (!(enx_user.layers & ENX_LAYER_DISPATCH))
		return;
	/* The program's own filter might kill the child for those calls. */
	if (enx_is_sandboxed())
		enx_user_relax(call, ENX_RELAX_NO_DISPATCH);
	else
		call->how |=
			ENX_HOW_ARM |
			(flags & CLONE_CLEAR_SIGHAND ? ENX_HOW_REINSTALL : 0);
}

void enx_user_tasks_after(void)
{
	enx_user_count_sharers(-1);
}
