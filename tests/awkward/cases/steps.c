// SPDX-License-Identifier: MIT
/* A signal at every instruction of the code whose frames are least usual. */
#include <sched.h>
#include <setjmp.h>
#include <sys/auxv.h>
#include <sys/time.h>
#include <time.h>

#include "awkward.h"

static const void *loader(void)
{
	return (const void *)getauxval(AT_BASE);
}

/* Nothing else in the program calls these, so they have yet to be bound. */
CASE(step_through_plt_and_binder)
{
	static const char *volatile text = "text";

	start_stepping();
	for (int i = 0; i < 2; i++)
		CHECK(getpgrp() > 0 && strspn(text, "te") == 2 &&
		      fchown(-1, 0, 0));
	stop_stepping();
	CHECK(stepped_in_object(loader()));
}

CASE(step_through_vdso)
{
	struct timespec precise;
	struct timeval coarse;
	unsigned int cpu;

	/* A clock is read again after each tick, so slow steps would never end.
	 */
	limit_steps(20000);
	start_stepping();
	CHECK(!clock_gettime(CLOCK_MONOTONIC_COARSE, &precise));
	CHECK(!clock_gettime(CLOCK_THREAD_CPUTIME_ID, &precise));
	CHECK(!clock_getres(CLOCK_MONOTONIC, &precise));
	CHECK(time(&coarse.tv_sec) > 0 && !getcpu(&cpu, NULL));
	CHECK(!gettimeofday(&coarse, NULL));
	stop_stepping();
	CHECK(stepped_in_object((const void *)getauxval(AT_SYSINFO_EHDR)));
}

CASE(step_through_gate)
{
	start_stepping();
	probe();
	CHECK(syscall(SYS_fchmod, -1, 0) < 0 && errno == EBADF);
	stop_stepping();
	CHECK(stepped_in_object(dlsym(RTLD_DEFAULT, "fchmod")));
}

static void step_in_handler(int number)
{
	(void)number;
	start_stepping();
	probe();
}

/* Returning from the handler puts the trap flag back as it was. */
CASE(step_through_signal_return)
{
	on_signal(SIGUSR1, step_in_handler, 0);
	raise(SIGUSR1);
	stop_stepping();
}

static sigjmp_buf escape;

void checked_longjmp(sigjmp_buf, int) __asm__("__longjmp_chk");

static void jump(void)
{
	siglongjmp(escape, 1);
}

static void jump_with_check(void)
{
	checked_longjmp(escape, 1);
}

CASE(step_through_longjmp)
{
	start_stepping();
	if (!sigsetjmp(escape, 1))
		descend(3, jump);
	if (!sigsetjmp(escape, 0))
		descend(3, jump_with_check);
	stop_stepping();
}

static ucontext_t caller, coroutine;

static void yield_once(void)
{
	CHECK(!swapcontext(&coroutine, &caller));
}

CASE(step_through_contexts)
{
	start_stepping();
	make_context(&coroutine, yield_once, &caller);
	CHECK(!swapcontext(&caller, &coroutine));
	CHECK(!swapcontext(&caller, &coroutine));
	stop_stepping();
}

CASE(step_through_vfork)
{
	pid_t child;

	start_stepping();
	child = vfork();
	if (!child)
		_exit(3);
	stop_stepping();
	expect_exit(child, 3);
}

static int give_three(void *unused)
{
	(void)unused;
	return 3;
}

CASE(step_through_clone)
{
	char *stack = guarded_memory(STACK_SIZE);
	pid_t child;

	start_stepping();
	child = clone(give_three, stack + STACK_SIZE, SIGCHLD, NULL);
	stop_stepping();
	expect_exit(child, 3);
}

static void nothing(void)
{
}

CASE(step_through_code_without_unwind_data)
{
	start_stepping();
	bare_frame_pointer(nothing, 48);
	bare_realigned(nothing);
	bare_branches(nothing, 0);
	bare_branches(nothing, 1);
	CHECK(bare_syscall(SYS_fchmod, -1) == -EBADF);
	stop_stepping();
}

static int compare(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

CASE(step_through_libc)
{
	char *words[] = { "c", "a", "b", NULL }, *large;

	start_stepping();
	CHECK(asprintf(&words[3], "%g %5d", strtod("1.5e3", NULL), 7) > 0);
	qsort(words, COUNT(words), sizeof(*words), compare);
	large = realloc(words[0], 1 << 20);
	CHECK(large && puts(large) > 0);
	free(large);
	stop_stepping();
}

/* Destructors, the crt stubs and the loader's own end. */
CASE(step_through_exit)
{
	use(load(built("plugin.so"), RTLD_NOW));
	print_protection();
	start_stepping();
	exit(0);
}
