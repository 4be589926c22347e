// SPDX-License-Identifier: MIT
/*
 * Usage: MARKER=PATH sequence CASE [skip]
 * The program makes its marker only just after getuid. With "skip", a return
 * address is moved past that call, which leaves every stack genuine.
 */
#include <errno.h>
#include <pthread.h>
#include <seccomp.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../awkward/case.h"

#define CALL_SIZE 5

static __attribute__((used)) const char *marker;
static volatile int skip, interrupt, quiet;
static sigjmp_buf resume;

static __attribute__((used)) void prepare(void)
{
	volatile long *slot = (long *)__builtin_dwarf_cfa() - 1;

	if (!quiet)
		getppid();
	if (interrupt)
		__asm__ volatile("int3; nop");
	*slot += skip ? CALL_SIZE : 0;
}

void sequence(void);
__asm__(".text\n"
	".type sequence, @function\n"
	"sequence:\n"
	".cfi_startproc\n"
	"push %rax\n"
	".cfi_adjust_cfa_offset 8\n"
	"call prepare\n"
	"call getuid@plt\n"
	"mov marker(%rip), %rdi\n"
	"mov $0700, %esi\n"
	"call mkdir@plt\n"
	"pop %rax\n"
	".cfi_adjust_cfa_offset -8\n"
	"ret\n"
	".cfi_endproc");

CASE(plain)
{
	sequence();
}

static void on_signal(int number)
{
	if (number == SIGUSR1)
		sequence();
	else if (number == SIGUSR2)
		raise(SIGUSR1);
	else if (number == SIGALRM)
		siglongjmp(resume, 1);
	else if (number == SIGTRAP)
		CHECK(getuid() != (uid_t)-1);
}

CASE(in_handler)
{
	raise(SIGUSR1);
}

CASE(in_nested_handler)
{
	raise(SIGUSR2);
}

/* What came before the signal must not count for the handler. */
CASE(first_in_handler)
{
	quiet = 1;
	raise(SIGUSR1);
}

/* Nor must the handler's getuid count once it has returned. */
CASE(around_handler)
{
	interrupt = 1;
	sequence();
}

CASE(after_longjmp)
{
	if (!sigsetjmp(resume, 1))
		raise(SIGALRM);
	sequence();
}

static void *run_thread(void *unused)
{
	sequence();
	return unused;
}

CASE(in_thread)
{
	pthread_t thread;

	CHECK(!pthread_create(&thread, NULL, run_thread, NULL) &&
	      !pthread_join(thread, NULL));
}

CASE(in_child)
{
	int status;

	if (!fork()) {
		sequence();
		_exit(0);
	}
	CHECK(wait(&status) > 0);
	if (WIFSIGNALED(status))
		raise(WTERMSIG(status));
}

/* The module never sees getuid begin. It needs a moment to watch for that. */
CASE(under_filter)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

	CHECK(!seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(getuid),
				0) &&
	      !seccomp_load(filter));
	sleep(1);
	sequence();
}

static void leave(void)
{
	_exit(0);
}

/* Writes to standard output, and with "skip" does so by returning into libc. */
CASE(write)
{
	if (skip)
		__asm__ volatile("and $-16, %%rsp; push %0; push %1; ret"
				 :
				 : "r"(leave), "r"(write), "D"(STDOUT_FILENO),
				   "S"("marker"), "d"(6)
				 : "memory");
	CHECK(write(STDOUT_FILENO, "marker", 6) == 6);
}

int main(int argc, char **argv)
{
	static const int signals[] = { SIGUSR1, SIGUSR2, SIGALRM, SIGTRAP };

	marker = getenv("MARKER");
	CHECK(argc > 1 && marker);
	skip = argc > 2;
	for (size_t i = 0; i < COUNT(signals); i++)
		signal(signals[i], on_signal);
	find_case(argv[1])->run();
	return 0;
}
