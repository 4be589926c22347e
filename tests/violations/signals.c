// SPDX-License-Identifier: MIT
/* Signal frames that the kernel did not make, or that hide a bad stack. */
#include <signal.h>

#include "violate.h"

struct signal_frame {
	deed *restorer;
	ucontext_t context;
};

static void handle(int number, void (*handler)(int, siginfo_t *, void *))
{
	struct sigaction action = { .sa_sigaction = handler,
				    .sa_flags = SA_SIGINFO };

	CHECK(!sigaction(number, &action, NULL));
}

static struct signal_frame model;
static struct signal_frame *delivered;

static void keep_frame(int number, siginfo_t *info, void *context)
{
	(void)number, (void)info, (void)context;
	delivered = (struct signal_frame *)RETURN_SLOT;
	memcpy(&model, delivered, sizeof(model));
	model.context.uc_mcontext.fpregs = NULL;
}

/* Fills `frame` as a delivery that interrupted `ip` would. */
static void forge(struct signal_frame *frame, const void *ip, const void *sp)
{
	handle(SIGUSR1, keep_frame);
	raise(SIGUSR1);
	*frame = model;
	frame->context.uc_mcontext.gregs[REG_RIP] = (greg_t)ip;
	frame->context.uc_mcontext.gregs[REG_RSP] = (greg_t)sp;
}

static void *generated_jump_to(deed *target)
{
	char *code = map_anonymous(NULL, PAGE, RWX);

	/* jmp *0(%rip) */
	memcpy(mempcpy(code, "\xff\x25\0\0\0\0", 6), &target, sizeof(target));
	return code;
}

/* A real delivery may end the walk in generated code. */
CASE(signal_frame_over_generated_code)
{
	struct signal_frame frame;

	forge(&frame, generated_jump_to(finish), new_stack());
	run_on((uintptr_t *)&frame, aim);
}

static void forge_over_slot(uintptr_t *slot)
{
	struct signal_frame frame;

	forge(&frame, finish, slot);
	run_on((uintptr_t *)&frame, aim);
}

CASE(signal_frame_over_genuine_stack)
{
	call_with_slot(forge_over_slot);
}

/* The frame claims to have interrupted its own return. */
CASE(signal_frame_loop)
{
	struct {
		uintptr_t slot;
		struct signal_frame frame;
	} stack = { (uintptr_t)after_indirect_call, {} };
	struct signal_frame *frame = &stack.frame;

	forge(frame, NULL, &frame->context);
	frame->context.uc_mcontext.gregs[REG_RIP] = (greg_t)frame->restorer;
	run_on(&stack.slot, aim);
}

static void hide_interrupted_code(int number, siginfo_t *info, void *context)
{
	ucontext_t *interrupted = context;

	(void)number, (void)info;
	interrupted->uc_mcontext.gregs[REG_RIP] = (greg_t)&model;
	attempt();
}

CASE(signal_frame_rewritten)
{
	handle(SIGUSR1, hide_interrupted_code);
	*RETURN_SLOT = (uintptr_t)finish;
	raise(SIGUSR1);
}

CASE(signal_during_injected_code)
{
	deed *code = memcpy(map_anonymous(NULL, PAGE, RWX), "\x0f\x0b", 2);

	signal(SIGILL, (sighandler_t)attempt);
	run_on(new_stack(), code);
}

/* mkdir is not guarded, so only the check on rt_sigreturn is in the way. */
static void make_directory(void)
{
	mkdir(marker, 0700);
	finish();
}

CASE(sigreturn_without_delivery)
{
	struct signal_frame frame;

	forge(&frame, make_directory, new_stack());
	run_on((uintptr_t *)&frame.context, frame.restorer);
}

CASE(sigreturn_twice)
{
	stack_t stack = { .ss_sp = map_anonymous(NULL, STACK_SIZE, RW),
			  .ss_size = STACK_SIZE - PAGE };
	struct sigaction action = { .sa_sigaction = keep_frame,
				    .sa_flags = SA_SIGINFO | SA_ONSTACK };
	greg_t *regs;

	CHECK(!sigaltstack(&stack, NULL) && !sigaction(SIGUSR1, &action, NULL));
	raise(SIGUSR1);
	regs = delivered->context.uc_mcontext.gregs;
	regs[REG_RIP] = (greg_t)make_directory;
	regs[REG_RSP] = (greg_t)new_stack();
	run_on((uintptr_t *)&delivered->context, delivered->restorer);
}

static void return_by_another_frame(int number, siginfo_t *info, void *context)
{
	struct signal_frame frame;

	(void)number, (void)info, (void)context;
	forge(&frame, make_directory, new_stack());
	run_on((uintptr_t *)&frame.context, frame.restorer);
}

CASE(sigreturn_from_another_place)
{
	handle(SIGUSR2, return_by_another_frame);
	raise(SIGUSR2);
}
