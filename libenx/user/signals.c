// SPDX-License-Identifier: MIT
#include "signals.h"

#include <linux/audit.h>

#include "arguments.h"
#include "libenx/intercept/entries.h"
#include "libenx/intercept/filter.h"
#include "libenx/base/gate-stacks.h"
#include "libenx/base/hints.h"
#include "libenx/base/sys.h"
#include "libenx/objects/list.h"
#include "libenx/report/report.h"
#include "libenx/intercept/page.h"
#include "libenx/intercept/patches.h"
#include "violation.h"

#define BIT(number) (1UL << ((number)-1))
#define SIGNALS 64
#define SA_RESTORER 0x04000000
#define SS_AUTODISARM (1U << 31)
#define BY_FILTER 1 /* values of si_code */
#define BY_DISPATCH 2
#define TRAP_FLAG 0x100

/* The program's own. Writing here gains no more than calling sigaction. */
static uint64_t handlers[SIGNALS + 1];
static struct enx_action on_sigsys;
static int sharers;

static bool is_function(uint64_t handler)
{
	return handler > (uint64_t)SIG_IGN;
}

static void set_sigsys(int how)
{
	uint64_t mask = BIT(SIGSYS);

	enx_sys(SYS_rt_sigprocmask, how, &mask, NULL, sizeof(mask));
}

void enx_user_count_sharers(int change)
{
	__atomic_fetch_add(&sharers, change, __ATOMIC_RELAXED);
}

/*
 * There is no place to note for each thread that it believes SIGSYS blocked.
 * But programs block it only along with all others, such as the unused
 * SIGSTKFLT.
 */
static void pretend_blocked(uint64_t *mask)
{
	if (*mask & BIT(SIGSTKFLT))
		*mask |= BIT(SIGSYS);
}

static void see_action(struct enx_user_call *call)
{
	struct enx_action *action = (void *)call->copy;
	uint32_t number = call->arguments[0];

	if (number - 1 >= SIGNALS)
		return;
	call->how |= ENX_HOW_FOLLOW_UP;
	call->note = handlers[number];
	if (!call->arguments[1] ||
	    !enx_user_copy_in(call, call->arguments[1], sizeof(*action)))
		return;
	call->arguments[1] = number == SIGSYS ? 0 : (uint64_t)action;
	if (number == SIGSYS)
		return;
	action->mask &= ~BIT(SIGSYS);
	/* The caller may be such a child, whose handler is not its parent's. */
	if (is_function(action->handler) &&
	    action->handler != (uint64_t)enx_user_on_signal &&
	    !__atomic_load_n(&sharers, __ATOMIC_RELAXED)) {
		call->note = __atomic_exchange_n(
			&handlers[number], action->handler, __ATOMIC_RELAXED);
		action->handler = (uint64_t)enx_user_on_signal;
	}
}

static void see_mask(struct enx_user_call *call)
{
	if (call->arguments[2])
		call->how |= ENX_HOW_FOLLOW_UP;
	if (!call->arguments[1] || (int)call->arguments[0] == SIG_UNBLOCK ||
	    !enx_user_copy_in(call, call->arguments[1], 8))
		return;
	*call->copy &= ~BIT(SIGSYS);
	call->arguments[1] = (uint64_t)call->copy;
}

void enx_user_signals_before(struct enx_user_call *call)
{
	if (call->arguments[3] != 8)
		return;
	if (call->number == __NR_rt_sigaction)
		see_action(call);
	else
		see_mask(call);
}

static void swap_sigsys(const struct enx_user_call *call,
			struct enx_action *old)
{
	const struct enx_action *action = (const void *)call->copy;

	if (old)
		*old = on_sigsys;
	/* posix_spawn's child resets every handler, in memory that is its
	 * parent's. */
	if (call->regs[ENX_RSI] &&
	    (is_function(action->handler) ||
	     !__atomic_load_n(&sharers, __ATOMIC_RELAXED)))
		on_sigsys = *action;
}

void enx_user_signals_after(const struct enx_user_call *call)
{
	struct enx_action *old = (void *)call->arguments[2];

	if (call->regs[ENX_RAX])
		return;
	if (call->number == __NR_rt_sigprocmask) {
		pretend_blocked((uint64_t *)call->arguments[2]);
	} else if ((int)call->arguments[0] == SIGSYS) {
		swap_sigsys(call, old);
	} else if (old) {
		pretend_blocked(&old->mask);
		if (old->handler == (uint64_t)enx_user_on_signal)
			old->handler = call->note;
	}
}

/*
 * Takes a thread from the routed page back to the gate: to after its call or
 * jump, or to before it if the system call is still to be made.
 */
static void leave_page(greg_t *regs, bool may_go_back)
{
	uint64_t ip = regs[REG_RIP], *sp = (uint64_t *)regs[REG_RSP];
	bool called = ip < enx_route.jump, made = ip % 8;
	bool restarts = !made && (uint64_t)regs[REG_RCX] == ip + 2;

	if (!made && !restarts && !may_go_back)
		return;
	ip = called ? *sp++ : (uint64_t)regs[REG_R12];
	regs[REG_RSP] = (greg_t)sp;
	regs[REG_RIP] = (greg_t)(made ? ip : ip - ENX_ROUTE_JUMP_SIZE);
	if (restarts)
		regs[REG_RCX] = 0;
	if (ip != (uint64_t)enx_user_made || !(made || restarts))
		return;
	/* Or the secret would be left on the stack by each signal that ends a
	 * wait. */
	regs[REG_R8] = regs[REG_R9] = regs[REG_RDI] = 0;
	if (restarts)
		regs[REG_RIP] = (greg_t)enx_user_judge;
}

/* Most signals come as a call ends. Those then find the thread just after its
 * site. */
static void finish_call(greg_t *regs)
{
	static const uint8_t places[] = { [ENX_RDX] = REG_RDX,
					  [ENX_RBX] = REG_RBX,
					  [ENX_RSI] = REG_RSI,
					  [ENX_RDI] = REG_RDI,
					  [ENX_RBP] = REG_RBP,
					  [ENX_RSP] = REG_RSP,
					  [ENX_R8] = REG_R8,
					  REG_R9,
					  REG_R10,
					  REG_R11,
					  REG_R12,
					  REG_R13,
					  REG_R14,
					  REG_R15,
					  REG_RIP };
	const struct enx_user_call *call = (const void *)regs[REG_RBX];
	const char *ip = (const char *)regs[REG_RIP];

	if (ip == enx_user_plain_returned || ip == enx_user_plain_made) {
		regs[REG_RCX] = regs[REG_RIP] = *(const greg_t *)regs[REG_RSP];
		regs[REG_RSP] += 8 + ENX_RED_ZONE;
	} else if (ip == enx_user_made &&
		   !(regs[REG_R13] & (ENX_HOW_FOLLOW_UP | ENX_HOW_OWN_STACK))) {
		for (int reg = ENX_RDX; reg < ENX_REGISTERS; reg++)
			if (reg != ENX_RCX)
				regs[places[reg]] = (greg_t)call->regs[reg];
		regs[REG_RCX] = regs[REG_RIP];
		regs[REG_EFL] = (greg_t)(call->flags & ~TRAP_FLAG) |
				(regs[REG_EFL] & TRAP_FLAG);
	}
}

static void repeat_test(greg_t *regs, const char *test, const char *made)
{
	if (enx_range_has((struct enx_range){ (uint64_t)test, (uint64_t)made },
			  regs[REG_RIP]))
		regs[REG_RIP] = (greg_t)test;
}

static void settle(greg_t *regs)
{
	/* A thread that is being stepped would never get on. */
	bool may_go_back = !(regs[REG_EFL] & TRAP_FLAG);

	if (enx_range_has(enx_user_route_range(), regs[REG_RIP]))
		leave_page(regs, may_go_back);
	else
		enx_user_leave_stub(regs, may_go_back);
	finish_call(regs);
	if (may_go_back) {
		repeat_test(regs, enx_user_move_frame, enx_user_moved_frame);
		repeat_test(regs, enx_user_plain_test, enx_user_plain_made);
		repeat_test(regs, enx_user_test, enx_user_made);
	}
	if (enx_range_has((struct enx_range){ (uint64_t)enx_user_jumped,
					      (uint64_t)enx_user_found_frame },
			  regs[REG_RIP]) &&
	    regs[REG_RSP] != regs[REG_R14])
		regs[REG_RBX] = regs[REG_RSP];
}

/*
 * A handler may need much room, and a garbage collector's scans from its own
 * frame up. So it runs on the program's stack, where the kernel would have put
 * it.
 */
static int64_t distance_to_own_stack(const ucontext_t *context)
{
	uint64_t place = (uint64_t)context - (uint64_t)enx_gate_stacks;
	const struct enx_user_call *call;

	if (place >= ENX_GATE_STACKS_SIZE)
		return 0;
	call = enx_user_frame_on(place / ENX_USER_STACK_SIZE);
	return (int64_t)(call->regs[ENX_RSP] -
			 context->uc_mcontext.gregs[REG_RSP]) &
	       -64;
}

/* In words that the kernel leaves alone, for enx_user_from_restorer. */
static void note_stack_pointer(mcontext_t *frame)
{
	frame->__reserved1[0] = frame->gregs[REG_RSP];
	frame->__reserved1[1] = ~frame->__reserved1[0];
}

static struct enx_handling prepare_handler(int number, siginfo_t *info,
					   ucontext_t *context)
{
	greg_t *regs = context->uc_mcontext.gregs;

	(void)info;
	settle(regs);
	note_stack_pointer(&context->uc_mcontext);
	/* The mask of sigsuspend, ppoll and their kin is in force until it
	 * returns. */
	if (regs[REG_RAX] == -EINTR && !enx_is_sandboxed())
		set_sigsys(SIG_UNBLOCK);
	return (struct enx_handling){
		__atomic_load_n(&handlers[(uint32_t)number % (SIGNALS + 1)],
				__ATOMIC_RELAXED),
		distance_to_own_stack(context)
	};
}

static void do_nothing(void)
{
}

static void divert(const siginfo_t *info, greg_t *regs)
{
	uint64_t site = regs[REG_RIP];

	regs[REG_RAX] = (uint32_t)regs[REG_RAX];
	if (info->si_arch != AUDIT_ARCH_X86_64) {
		/* rcx holds an argument there, and r8 is free. */
		regs[REG_RAX] |= (greg_t)ENX_CALL_32_BIT << 32;
		regs[REG_R8] = regs[REG_RCX];
	}
	regs[REG_RCX] = (greg_t)site;
	/* The site may be any code at all, so even a plain call is checked. */
	regs[REG_RIP] =
		(greg_t)(enx_user_has_room(
				 enx_space_find(enx_objects_space(), site),
				 regs[REG_RAX]) ?
				 enx_user_on_its_stack :
				 enx_user_on_gate_stack);
}

/* Makes it seem that dispatch has stopped the call at the program's site. */
static void undo_raise(siginfo_t *info, greg_t *regs)
{
	const greg_t *saved = (const greg_t *)regs[REG_RSP];

	regs[REG_RAX] = saved[0];
	regs[REG_RCX] = regs[REG_RIP] = saved[1];
	regs[REG_RSP] += 16 + ENX_RED_ZONE;
	info->si_syscall = (int)saved[0];
	info->si_call_addr = (void *)saved[1];
}

static __attribute__((noinline)) _Noreturn void
refuse_jump(const siginfo_t *info)
{
	struct enx_user_call call = { .number = info->si_syscall };

	call.regs[ENX_RAX] = call.number;
	call.regs[ENX_RIP] = (uint64_t)info->si_call_addr;
	enx_user_refuse(&call, ENX_CHECK_NONCE, "no-secret", "ENX_AUDIT=nonce");
	enx_report_die();
}

/* The kernel kills for a SIGSYS that it cannot deliver. */
static _Noreturn void die_by_sigsys(const siginfo_t *info)
{
	if (info->si_code != BY_FILTER ||
	    info->si_syscall != __NR_rt_sigprocmask) {
		set_sigsys(SIG_BLOCK);
		enx_user_trip();
	}
	__builtin_trap();
}

static uint64_t see_sigsys(int number, siginfo_t *info, ucontext_t *context)
{
	greg_t *regs = context->uc_mcontext.gregs;
	uint64_t handler = on_sigsys.handler;

	(void)number;
	if (info->si_code == BY_DISPATCH &&
	    regs[REG_RIP] == (greg_t)enx_user_raised) {
		undo_raise(info, regs);
	} else if (info->si_code == BY_DISPATCH) {
		divert(info, regs);
		/* Only the kernel can arm such a signal stack again. */
		return context->uc_stack.ss_flags & SS_AUTODISARM ?
			       (uint64_t)do_nothing :
			       0;
	}
	if (info->si_code == BY_FILTER && info->si_errno == ENX_FILTER_TAG &&
	    enx_range_has(enx_user_route_range(), regs[REG_RIP]))
		refuse_jump(info);
	settle(regs);
	if (handler == (uint64_t)SIG_IGN && info->si_code != BY_FILTER &&
	    info->si_code != BY_DISPATCH)
		return (uint64_t)do_nothing;
	if (!is_function(handler))
		die_by_sigsys(info);
	if (on_sigsys.flags & SA_RESETHAND)
		on_sigsys.handler = (uint64_t)SIG_DFL;
	return handler;
}

bool enx_user_signals_start(void)
{
	enx_user.prepare_handler = prepare_handler;
	enx_user.see_sigsys = see_sigsys;
	enx_user.action =
		(struct enx_action){ (uint64_t)enx_user_on_sigsys,
				     SA_SIGINFO | SA_ONSTACK | SA_NODEFER |
					     SA_RESTART | SA_RESTORER,
				     (uint64_t)enx_user_restore, 0 };
	if (enx_sys(SYS_rt_sigaction, SIGSYS, &enx_user.action, &on_sigsys, 8))
		return false;
	enx_route.never_blocked = BIT(SIGSYS);
	set_sigsys(SIG_UNBLOCK);
	return true;
}
