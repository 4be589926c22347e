// SPDX-License-Identifier: MIT
/* Ways of switching stacks, and then the attacks that must not pass for one. */
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/wait.h>
#include <ucontext.h>

#include "unusual.h"

#define STACK_SIZE (256UL << 10)

/* A new fiber's function is given the marker's name and mode. */
void fiber_switch(void **from, void *to);
void fiber_switch_and_run(void **from, void *to, void (*on_top)(void));

static void *first, *second;
static jmp_buf here, there;

static char *new_stack(void)
{
	char *stack = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	NEED(stack != MAP_FAILED);
	return stack;
}

/* Its function's return address is 0. */
static void *new_fiber(const void *function)
{
	const void **top = (const void **)(new_stack() + STACK_SIZE) - 8;

	top[0] = function;
	top[-3] = MARKER;
	return top - 6;
}

static void handle(int number, void (*handler)(int, siginfo_t *, void *),
		   int flags)
{
	struct sigaction action = { .sa_sigaction = handler,
				    .sa_flags = SA_SIGINFO | flags };

	NEED(!sigaction(number, &action, NULL));
}

static void mark_and_leave(void)
{
	mark();
	fiber_switch(&second, first);
}

static void fiber(void)
{
	fiber_switch(&first, new_fiber(mark_and_leave));
}

static void leave_with_work(void)
{
	fiber_switch_and_run(&second, first, mark);
}

/* `mark` runs on the thread's own stack, as if this had called it. */
static void on_top_of_another(void)
{
	fiber_switch(&first, new_fiber(leave_with_work));
}

static void wait_in_handler(int number, siginfo_t *info, void *context)
{
	(void)number, (void)info;
	if (!_setjmp(there)) {
		if (argument)
			_longjmp(here, 1);
		return;
	}
	(void)context;
	mark();
	_longjmp(here, 2);
}

OWN_FRAME void raise_on_signal_stack(void)
{
	stack_t stack = { .ss_sp = new_stack(), .ss_size = STACK_SIZE };

	NEED(!sigaltstack(&stack, NULL));
	handle(SIGUSR1, wait_in_handler, SA_ONSTACK);
	NEED(!raise(SIGUSR1));
}

OWN_FRAME void wipe_dead_frames(void)
{
	volatile char room[8192];

	for (size_t i = 0; i < sizeof(room); i++)
		room[i] = 0;
}

/* The handler returns, or with an argument jumps out, before it is resumed. */
static void in_signal_stack(void)
{
	switch (_setjmp(here)) {
	case 0:
		raise_on_signal_stack();
		/* fall through */
	case 1:
		NEED(!sigaltstack(&(stack_t){ .ss_flags = SS_DISABLE }, NULL));
		wipe_dead_frames();
		_longjmp(there, 1);
	}
}

static int jump_home(void *unused)
{
	(void)unused;
	_longjmp(here, 1);
}

/* The child goes on in its copy of the parent's frames, as in runc. */
static void out_of_clone_child(void)
{
	int status;

	if (_setjmp(here)) {
		mark();
		_exit(0);
	}
	NEED(clone(jump_home, new_stack() + STACK_SIZE, SIGCHLD, NULL) > 0);
	NEED(wait(&status) > 0);
	if (WIFSIGNALED(status))
		kill(getpid(), WTERMSIG(status));
}

static int wait_in_child(void *unused)
{
	(void)unused;
	if (!_setjmp(there))
		return 0;
	mark();
	_longjmp(here, 1);
}

/* The child has only served to make a context on its stack. */
static void into_clone_child(void)
{
	NEED(clone(wait_in_child, new_stack() + STACK_SIZE,
		   CLONE_VM | CLONE_VFORK | SIGCHLD, NULL) > 0);
	if (!_setjmp(here))
		_longjmp(there, 1);
}

static void leave_from_handler(int number, siginfo_t *info, void *context)
{
	(void)number, (void)info, (void)context;
	fiber_switch(&second, first);
}

static void be_preempted(void)
{
	NEED(!raise(SIGUSR1));
	mark_and_leave();
}

static void *resume_second(void *unused)
{
	fiber_switch(&first, second);
	return unused;
}

/* The handler returns in a thread to which no signal was delivered. */
static void preempted_and_moved(void)
{
	pthread_t thread;

	handle(SIGUSR1, leave_from_handler, SA_NODEFER);
	fiber_switch(&first, new_fiber(be_preempted));
	NEED(!pthread_create(&thread, NULL, resume_second, NULL));
	NEED(!pthread_join(thread, NULL));
}

static void throw_error(void)
{
	mark();
	_longjmp(here, 1);
}

static void inject_call(int number, siginfo_t *info, void *context)
{
	greg_t *regs = ((ucontext_t *)context)->uc_mcontext.gregs;
	greg_t *sp = (greg_t *)((regs[REG_RSP] - 256) & -16) - 1;

	(void)number, (void)info;
	*sp = regs[REG_RIP];
	regs[REG_RSP] = (greg_t)sp;
	regs[REG_RIP] = (greg_t)throw_error;
}

/* With an argument, the instruction that faults comes right after a call. */
OWN_FRAME void fault(void)
{
	if (argument)
		__asm__ volatile("movb $0, (%0)" : : "r"(getenv("NOT_SET")));
	__asm__ volatile("nop; movb $0, 8");
}

static void injected_call(void)
{
	handle(SIGSEGV, inject_call, SA_NODEFER);
	if (!_setjmp(here))
		fault();
}

static int take_slot(const char *path, mode_t mode)
{
	return open(path, O_WRONLY | O_CREAT, mode);
}

static void swap_slot(void)
{
	*(void *volatile *)slot_of("creat") = take_slot;
	mark();
}

static void swap_slot_and_leave(void)
{
	swap_slot();
	fiber_switch(&second, first);
}

static void swap_slot_in_fiber(void)
{
	fiber_switch(&first, new_fiber(swap_slot_and_leave));
}

static void pivot_into_libc(void)
{
	close(open(".", O_RDONLY));
	/* By way of the PLT, as a pointer would make `creat` a fiber's
	 * function. */
	fiber_switch(&first, new_fiber(*slot_of("creat")));
}

/* As for an injected call, but no signal has come. */
static void false_return_address(void)
{
	volatile uintptr_t *slot = (uintptr_t *)__builtin_frame_address(0) + 1;

	++*slot;
	mark();
	--*slot;
}

static void generated_code(void)
{
	/* push %rax; call *%rdi; pop %rax; ret */
	static const uint8_t code[] = { 0x50, 0xff, 0xd7, 0x58, 0xc3 };
	char *page = new_stack();

	memcpy(page, code, sizeof(code));
	NEED(!mprotect(page, PAGE, PROT_READ | PROT_EXEC));
	((void (*)(void (*)(void)))page)(mark);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = { CASE(fiber),
						  CASE(on_top_of_another),
						  CASE(in_signal_stack),
						  CASE(out_of_clone_child),
						  CASE(into_clone_child),
						  CASE(preempted_and_moved),
						  CASE(injected_call),
						  CASE(swap_slot),
						  CASE(swap_slot_in_fiber),
						  CASE(pivot_into_libc),
						  CASE(false_return_address),
						  CASE(generated_code),
						  { 0 } };

	(void)argc;
	return run_case(cases, argv);
}
