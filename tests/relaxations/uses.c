// SPDX-License-Identifier: MIT
/* Innocent steps, each of which a check passes only by a relaxation. */
#include <linux/io_uring.h>
#include <setjmp.h>

#include "relax.h"

static sigjmp_buf escape;

CASE(call_through_plugin)
{
	((void (*)(deed *))dlsym(plugin, hidden("plugin_call")))(probe_now);
}

CASE(call_from_generated_code)
{
	/* push %rax; call *%rdi; pop %rax; ret */
	((void (*)(deed *))generate("\x50\xff\xd7\x58\xc3", 5))(probe_now);
}

CASE(io_uring)
{
	CHECK(syscall(SYS_io_uring_setup, 1, &(struct io_uring_params){ 0 }) >=
	      0);
}

/* The argument names a function that takes a descriptor, and gets a bad one. */
CASE(call_looked_up)
{
	int (*function)(int, int, int) = dlsym(RTLD_DEFAULT, argument);

	CHECK(function && function(-1, -1, -1));
}

/* The argument is a call's number. */
CASE(call_looked_up_syscall)
{
	long (*make)(long, ...) = dlsym(RTLD_DEFAULT, "syscall");

	make(atol(argument), -1L);
}

CASE(compute_number)
{
	long number = atol(argument);

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(-1L)
			 : "rcx", "r11", "memory");
}

CASE(call_that_filter_answers)
{
	CHECK(kill(getpid(), 0) && errno == ENOMEM);
	probe_now();
}

static void handle(int number)
{
	(void)number;
	probe_now();
}

static void handle_and_escape(int number)
{
	handle(number);
	siglongjmp(escape, 1);
}

CASE(interrupt_generated_code)
{
	signal(SIGILL, handle_and_escape);
	if (!sigsetjmp(escape, 1))
		((deed *)generate("\x0f\x0b", 2))();
}

CASE(interrupt)
{
	signal(SIGUSR1, handle);
	raise(SIGUSR1);
}

static NOINLINE void throw_to(void *catcher)
{
	unwind_to(catcher);
}

static NOINLINE void throw_to_caller(void)
{
	throw_to(*RETURN_SLOT);
}

CASE(interrupt_landing)
{
	signal(SIGTRAP, handle);
	throw_to_caller();
}

CASE(run_plugins_coroutine)
{
	((deed *)dlsym(plugin, hidden("plugin_coroutine")))();
}

/* Meanwhile the registers lie in the context, which is on no stack. */
CASE(interrupt_setcontext)
{
	static ucontext_t context;
	static volatile int passes;

	CHECK(!getcontext(&context));
	if (passes++) {
		stop_stepping();
		return;
	}
	start_stepping();
	setcontext(&context);
}

CASE(jump_many_times)
{
	first_of_many();
}

static NOINLINE int hand_down(int flags, int levels)
{
	int fd = levels ? hand_down(flags, levels - 1) : open("/", flags);

	__asm__ volatile("" : "+r"(fd));
	return fd;
}

CASE(hand_flags_far_down)
{
	CHECK(hand_down(O_RDONLY, atoi(argument)) >= 0);
	CHECK(hand_down(O_PATH, 0) >= 0);
}
